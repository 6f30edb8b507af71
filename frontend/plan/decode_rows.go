package plan

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() {
	operators["filter"] = operator{keys: "input where brackets guards witnesses", build: (*step).filter}
	operators["compute"] = operator{keys: "input name value where last only dtype", build: (*step).compute}
	operators["each"] = operator{keys: "input value", build: (*step).each}
	operators["series"] = operator{keys: "input value name", build: (*step).toSeries}
	operators["to_frame"] = operator{keys: "input name", build: (*step).toFrame}
	operators["rename"] = operator{keys: "input columns", build: (*step).rename}
	operators["drop"] = operator{keys: "input columns missing_ok", build: (*step).drop}
	operators["select"] = operator{keys: "input columns", build: func(s *step) pipeline.Op {
		return &ops.Select{Names: s.need("columns").columns(s.frame())}
	}}
	operators["reindex"] = operator{keys: "input columns", build: func(s *step) pipeline.Op {
		s.frame()
		return &ops.Reindex{Names: s.need("columns").distinct((*value).newName)}
	}}
	operators["copy"] = operator{keys: "input", build: func(*step) pipeline.Op { return &ops.Copy{} }}
	operators["set_index"] = operator{keys: "input columns drop", build: func(s *step) pipeline.Op {
		return &ops.SetIndex{Names: s.need("columns").some().columns(s.frame()), Keep: !s.get("drop").flagOr(true)}
	}}
	operators["reset_index"] = operator{keys: "input drop names", build: (*step).resetIndex}
	operators["rename_axis"] = operator{keys: "input names", build: (*step).renameAxis}
	operators["sort"] = operator{keys: "input by descending nulls_first stable any_ties", build: (*step).sort}
	operators["head"] = operator{keys: "input count by observed", build: (*step).head}
	operators["nlargest"] = operator{keys: "input count by", build: (*step).top}
	operators["nsmallest"] = operator{keys: "input count by", build: (*step).top}
	operators["dropna"] = operator{keys: "input how", build: func(s *step) pipeline.Op {
		return &ops.DropNulls{All: s.get("how").choice("any", "all") == "all"}
	}}
	operators["drop_duplicates"] = operator{keys: "input by keep", build: func(s *step) pipeline.Op {
		return &ops.Dedupe{Subset: s.get("by").some().columns(s.in()), Keep: s.get("keep").choice("first", "last", "none")}
	}}
}

func (s *step) mask(v *value) *pipeline.Expr {
	mask := s.cells(v)
	if !mask.Equal(pipeline.False) {
		checkMask(v, mask, s.in())
	}
	return mask
}

func (s *step) filter() pipeline.Op {
	mask := s.mask(s.need("where"))
	slot := &ops.Slot{Filter: mask}
	for _, guard := range s.get("guards").list() {
		slot.Repairs = append(slot.Repairs, s.guard(guard))
	}
	for _, witness := range s.get("witnesses").list() {
		slot.Repairs = append(slot.Repairs, s.witness(witness))
	}
	switch {
	case slot.Repairs != nil:
		if !plain(mask) {
			s.get("where").fail(notPlain)
		}
		return slot
	case mask.Is("&"):
		return ops.NewFilter(mask.Args...)
	}
	filter := ops.NewFilter(mask)
	filter.Brackets = s.get("brackets").flag()
	return filter
}

const notPlain = "a function or a whole column cannot be used here; compute a column first"

// plain reports whether e can stand where the search looks for no functions.
func plain(e *pipeline.Expr) bool {
	return !e.Any(func(part *pipeline.Expr) bool { return part.Func != nil || part.Form == pipeline.Whole })
}

func (s *step) guard(v *value) *pipeline.Repair {
	if kinds := v.get("kinds"); kinds != nil {
		v.only("kinds", "asks", "why")
		asks := pipeline.Check(v.get("asks").textOr(""))
		if !slices.Contains([]pipeline.Check{pipeline.OfItsKind, pipeline.OfFloats, pipeline.Complete, pipeline.Unmixed}, asks) {
			v.get("asks").fail(`a guard asks for "floats", "complete" or "unmixed"`)
		}
		return &pipeline.Repair{
			Kind: pipeline.CheckKinds, Asks: asks, Exprs: plainList(kinds.some(), s.varying), Why: v.get("why").textOr(""),
		}
	}
	v.only("passing", "unsorted", "ints", "small", "kinds", "why")
	repair := &pipeline.Repair{Kind: pipeline.KeepAny, Exprs: plainList(v.get("passing"), s.mask), Why: v.get("why").textOr("")}
	keys, values := plainList(v.get("unsorted").some(), s.varying), plainList(v.get("ints").some(), s.varying)
	if keys != nil && values != nil {
		v.get("ints").fail(`a guard takes "unsorted" or "ints", not both`)
	}
	if keys != nil || values != nil {
		repair.Sums = &pipeline.Sums{Keys: keys, Values: values, Small: v.get("small").flag()}
	}
	if values == nil {
		v.without(`without "ints"`, "small")
	}
	return repair
}

func (s *step) witness(v *value) *pipeline.Repair {
	v.only("distinct", "leading", "why")
	repair := &pipeline.Repair{Kind: pipeline.KeepDistinct, Exprs: plainList(v.get("distinct"), s.varying), Leading: v.get("leading").count(), Why: v.get("why").textOr("")}
	if repair.Exprs != nil && repair.Leading > 0 {
		v.get("leading").fail(`a witness takes "distinct" or "leading", not both`)
	}
	return repair
}

func plainList(v *value, read func(*value) *pipeline.Expr) (exprs []*pipeline.Expr) {
	for _, item := range v.list() {
		e := read(item)
		if !plain(e) {
			item.fail(notPlain)
		}
		exprs = append(exprs, e)
	}
	return exprs
}

func (s *step) compute() pipeline.Op {
	in := s.in()
	op := &ops.Compute{Name: pipeline.Values, Expr: s.cells(s.need("value")), Last: s.get("last").flag()}
	if name := s.need("name"); in.Series || name.isNull() {
		name.column(in)
	} else {
		op.Name = name.newName()
	}
	if isCollection(op.Expr) {
		s.get("value").fail("expected a column or a single value, not a collection")
	}
	if where := s.get("where"); where != nil {
		s.without(`with "where"`, "only", "last")
		old := pipeline.Missing
		switch {
		case in.Has(op.Name):
			old = pipeline.Col(op.Name)
		case in.MayHave(op.Name):
			where.fail("it is not known whether the input has %s; use the function mask", op.Name)
		}
		if !op.Expr.Fixed() && !in.UniqueLabels {
			where.fail("only a single value can be stored where row labels may repeat; use the function mask")
		}
		op.Expr = pipeline.Fn("store", s.mask(where), op.Expr, old)
	}
	only := s.get("only")
	if only == nil {
		s.without(`without "only"; use astype`, "dtype")
		return op
	}
	rows := s.mask(only)
	if !plain(rows) {
		only.fail(notPlain)
	}
	if pipeline.PinnedDtype(op.Expr) == "" || in.Series {
		only.fail(`"only" needs a frame, and a value that applies a function which is known to return text, bools, ints or floats`)
	}
	if !in.UniqueLabels {
		only.fail(`"only" needs row labels that are known to be unique`)
	}
	if dtype := s.get("dtype"); dtype != nil {
		dtype.choice(pipeline.PinnedDtype(op.Expr))
		op.Expr = pipeline.Pinned(op.Expr)
	}
	op.Expr = pipeline.Fn(pipeline.OnRows, rows, op.Expr)
	return op
}

func (s *step) each() pipeline.Op {
	s.frame()
	e := scope{step: s, over: pipeline.SeriesOf(pipeline.Type{})}.whole(s.need("value"))
	if e.Form != pipeline.Call || !plain(e) || !e.Args[0].Equal(pipeline.Col(pipeline.Values)) || !pipeline.ListOf(e.Args[1:]...).Fixed() {
		s.get("value").fail(`expected one function of {"col": null}, which stands for each column`)
	}
	return &ops.Each{Expr: e}
}

func (s *step) toSeries() pipeline.Op {
	op := &ops.ToSeries{Expr: s.varying(s.need("value"))}
	switch column, bare := op.Expr.Column(); {
	case s.get("name") != nil:
		op.Name = new(s.get("name").title())
	case bare && column == pipeline.Values:
		op.Name = s.in().SeriesName
	case bare && !column.IsLevel():
		op.Name = &column
	}
	return op
}

func (s *step) toFrame() pipeline.Op {
	name := pipeline.Numbered(0)
	switch known := s.series().SeriesName; {
	case known == nil || s.get("name") != nil:
		name = s.need("name").newName()
	case *known != "":
		name = *known
	}
	return &ops.Rename{To: map[pipeline.Name]pipeline.Name{pipeline.Values: name}}
}

// rename allows names that the input lacks, as pandas does.
func (s *step) rename() pipeline.Op {
	s.frame()
	op := &ops.Rename{To: map[pipeline.Name]pipeline.Name{}}
	if len(s.need("columns").items) > MaxColumns {
		s.get("columns").fail("a list may have at most %d names", MaxColumns)
	}
	for _, pair := range s.need("columns").pairs() {
		if _, twice := op.To[pair[0].newName()]; twice {
			pair[0].fail("%s is listed twice", pair[0].newName())
		}
		op.To[pair[0].newName()] = pair[1].newName()
	}
	return op
}

func (s *step) drop() pipeline.Op {
	in := s.frame()
	if s.get("missing_ok").flag() {
		return &ops.Drop{Names: s.need("columns").distinct((*value).newName), Lenient: true}
	}
	return &ops.Drop{Names: s.need("columns").columns(in)}
}

func (s *step) resetIndex() pipeline.Op {
	if s.get("drop").flag() {
		s.without(`with "drop"`, "names")
		return &ops.ResetIndex{}
	}
	names, known := ops.LevelNames(s.frame())
	if given := s.get("names"); given != nil {
		names = given.some().distinct((*value).newName)
		s.checkLevels(given, len(names))
	} else if !known {
		s.fail(`"names" is missing, and the names of the index are not known`)
	}
	return &ops.ResetIndex{Names: names}
}

func (s *step) checkLevels(names *value, count int) {
	if index := s.in().Index; index != nil && len(index) != count {
		names.fail("expected one name for each level of the index, which has %d", len(index))
	}
}

func (s *step) renameAxis() pipeline.Op {
	op := &ops.RenameAxis{}
	for _, name := range s.need("names").some().oneOrMore() {
		op.Names = append(op.Names, name.title())
	}
	s.checkLevels(s.get("names"), len(op.Names))
	return op
}

// keysOrValues reads "by", which a Series may leave out.
func (s *step) keysOrValues() []pipeline.Name {
	if s.get("by") == nil && s.in().Series {
		return []pipeline.Name{pipeline.Values}
	}
	return s.need("by").groupKeys(s.in())
}

func (s *step) sort() pipeline.Op {
	op := &ops.Sort{Stable: s.get("stable").flag(), AnyTies: s.get("any_ties").flag()}
	keys, descending := s.keysOrValues(), s.get("descending")
	for i, key := range keys {
		flag := descending
		if flag != nil && flag.isArray() {
			if len(flag.items) != len(keys) {
				flag.fail("expected true, false, or one of them for each of the %d keys", len(keys))
			}
			flag = flag.items[i]
		}
		op.Keys = append(op.Keys, pipeline.SortKey{Column: key, Descending: flag.flag(), NullsFirst: s.get("nulls_first").flag()})
	}
	if slices.ContainsFunc(keys, func(key pipeline.Name) bool { return !key.IsLevel() }) {
		checkNamedLevels(s.get("by"), keys, s.in())
	}
	return op
}

// checkNamedLevels covers the places where pandas finds a level by its name.
func checkNamedLevels(v *value, keys []pipeline.Name, in *pipeline.Schema) {
	for _, key := range keys {
		if level := in.Find(key); key.IsLevel() && (level == nil || level.Name == "") {
			v.fail("a level of the index needs a name to be a key here; rename_axis gives it one")
		}
	}
}

func (s *step) rowCount() *pipeline.Expr {
	count := s.fixed(s.need("count"))
	if count.Literal() && count.PyTypes != pipeline.PyInt {
		s.get("count").fail("expected an integer")
	}
	return count
}

func (s *step) head() pipeline.Op {
	if s.get("by") == nil {
		s.without(`without "by"`, "observed")
	}
	return &ops.Head{Count: s.rowCount(), Keys: s.get("by").groupKeys(s.in()), Observed: s.observed()}
}

func (s *step) top() pipeline.Op {
	key := pipeline.SortKey{Column: pipeline.Values, Descending: s.get("op").text() == "nlargest"}
	if !s.in().Series || s.get("by") != nil {
		key.Column = s.need("by").column(s.in())
	}
	return &ops.TopK{Count: s.rowCount(), Key: key}
}
