package plan

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() {
	operators["join"] = operator{keys: "left right how on left_on right_on suffixes sort indicator validate keep_labels keep_order empty_ok", build: (*step).join}
	operators["concat"] = operator{keys: "inputs repeats", build: func(s *step) pipeline.Op {
		s.takeAlike()
		return &ops.Concat{Repeats: s.get("repeats").flag()}
	}}
	operators["choice"] = operator{keys: "inputs", build: func(s *step) pipeline.Op {
		s.takeAlike()
		return &ops.Choice{}
	}}
	operators["melt"] = operator{keys: "input ids values variable_name value_name", build: (*step).melt}
	operators["stack"] = operator{keys: "input", build: (*step).stack}
	operators["unstack"] = operator{keys: "input fill", build: func(s *step) pipeline.Op {
		if len(s.series().Index) < 2 {
			s.fail("unstack needs an index that is known to have two levels or more")
		}
		return &ops.Unstack{Fill: s.fixed(s.get("fill"))}
	}}
	operators["explode"] = operator{keys: "input column", build: func(s *step) pipeline.Op {
		if s.in().Series && s.get("column") == nil {
			return &ops.Explode{Column: pipeline.Values}
		}
		return &ops.Explode{Column: s.need("column").column(s.in())}
	}}
	operators["pivot"] = operator{keys: "input index columns values aggregate fill", build: (*step).pivot}
	operators["dummies"] = operator{keys: "input columns dtype drop_first nulls", build: (*step).dummies}
}

// maxInputs bounds a concat, whose schema takes time for each pair of inputs.
const maxInputs = 1000

// takeAlike takes inputs that are all frames or all Series.
func (s *step) takeAlike() {
	inputs := s.need("inputs").some()
	if len(inputs.list()) > maxInputs {
		inputs.fail("a step may have at most %d inputs", maxInputs)
	}
	for i, reference := range inputs.list() {
		if s.take(s.table(reference)); s.inputs[i].Schema.Series != s.in().Series {
			reference.fail("the inputs must be all frames or all Series")
		}
	}
}

// defaultSuffixes are those of merge, or of DataFrame.join.
func defaultSuffixes(keepsLabels bool) [2]string {
	if keepsLabels {
		return [2]string{}
	}
	return [2]string{"_x", "_y"}
}

func (s *step) join() pipeline.Op {
	op := &ops.Join{Pairing: pipeline.Pairing{
		How: s.get("how").choice("inner", "left", "right", "outer", "cross"), Suffixes: defaultSuffixes(s.get("keep_labels").flag()),
		KeepsLabels: s.get("keep_labels").flag(), Sort: s.get("sort").flag(), Indicator: s.get("indicator").newNameOr(""),
	}}
	for key, accident := range map[string]pipeline.Accidents{"keep_order": pipeline.Reordering, "empty_ok": pipeline.UntypedKeys} {
		if s.get(key).flag() {
			op.Avoids |= accident
		}
	}
	if op.Avoids&pipeline.Reordering != 0 && (op.How != "inner" || op.Sort) {
		s.get("keep_order").fail(`"keep_order" needs an inner join that does not sort`)
	}
	if validate := s.get("validate"); validate != nil {
		op.Validate = validate.choice("one_to_one", "one_to_many", "many_to_one", "many_to_many", "1:1", "1:m", "m:1", "m:m")
	}
	if suffixes := s.get("suffixes"); suffixes != nil {
		if len(suffixes.texts()) != 2 {
			suffixes.fail("expected two suffixes")
		}
		op.Suffixes = [2]string(suffixes.texts())
	}
	var in [2]*pipeline.Schema
	for side, key := range []string{"left", "right"} {
		s.take(s.table(s.need(key)))
		if in[side] = s.inputs[side].Schema; in[side].Series {
			s.get(key).fail("join needs a frame, but this is a Series; to_frame makes one")
		}
	}
	switch {
	case op.How == "cross":
		s.without("in a cross join", "on", "left_on", "right_on", "keep_labels", "empty_ok")
	case op.KeepsLabels:
		op.Keys = s.labelKeys(op.How, in)
	case s.get("left_on") != nil || s.get("right_on") != nil:
		s.without(`with "left_on" and "right_on"`, "on")
		op.Keys = [2][]pipeline.Name{s.need("left_on").some().columns(in[0]), s.need("right_on").some().columns(in[1])}
	case s.get("on") != nil:
		op.Keys = [2][]pipeline.Name{s.get("on").some().columns(in[0]), s.get("on").columns(in[1])}
	default:
		common := slices.DeleteFunc(in[0].Names(), func(name pipeline.Name) bool { return !in[1].Has(name) })
		if in[0].Open || in[1].Open || len(common) == 0 {
			s.fail(`"on" is missing, and the two tables are not known to share columns`)
		}
		op.Keys, op.Natural = [2][]pipeline.Name{common, common}, true
	}
	if len(op.Keys[0]) != len(op.Keys[1]) {
		s.fail("the left table has %d keys, and the right one %d", len(op.Keys[0]), len(op.Keys[1]))
	}
	for _, name := range in[0].Names() {
		if !name.IsText() && !op.Shared(name) && in[1].MayHave(name) {
			s.fail("both tables may have the column %s, which cannot take a suffix", name)
		}
	}
	return op
}

// labelKeys gives the keys of DataFrame.join: the right table's index, and the left one's unless a column is named.
func (s *step) labelKeys(how string, in [2]*pipeline.Schema) [2][]pipeline.Name {
	s.without(`with "keep_labels"`, "on", "right_on", "indicator", "sort", "keep_order", "empty_ok")
	index := []pipeline.Name{pipeline.Level(0)}
	switch {
	case how != "left" && how != "inner":
		s.get("how").fail(`"keep_labels" needs a left or an inner join`)
	case len(in[1].Index) != 1:
		s.get("right").fail(`"keep_labels" needs a right table whose index is known to have one level`)
	case s.get("left_on") != nil:
		return [2][]pipeline.Name{s.get("left_on").columns(in[0]), index}
	case how != "left" || len(in[0].Index) != 1 || !in[1].UniqueLabels && in[0].Index[0].Name != in[1].Index[0].Name:
		// In any other join of two indexes, the rows decide the order or the name of the labels.
		s.fail(`"left_on" is missing, which only a left join of one level may leave out, ` +
			`if the right labels are unique or have the same name`)
	}
	return [2][]pipeline.Name{index, index}
}

func (s *step) melt() pipeline.Op {
	in := s.frame()
	op := &ops.Melt{
		IDs: s.get("ids").columns(in), Values: s.get("values").some().columns(in),
		Variable: s.get("variable_name").newNameOr("variable"), ValueLabel: s.get("value_name").newNameOr("value"),
	}
	melted, known := op.Melted(in)
	switch {
	case known && len(melted) == 0:
		s.fail("no column is left to melt")
	case slices.ContainsFunc(melted, func(name pipeline.Name) bool { return slices.Contains(op.IDs, name) }):
		s.get("values").fail(`a column cannot be in both "ids" and "values"`)
	case op.Variable == op.ValueLabel || slices.Contains(op.IDs, op.Variable) || slices.Contains(op.IDs, op.ValueLabel):
		s.fail(`"variable_name", "value_name" and "ids" must all differ`)
	}
	return op
}

func (s *step) stack() pipeline.Op {
	if in := s.frame(); in.Open || in.Index == nil || len(in.Columns) == 0 {
		s.fail("stack needs a frame whose columns and index are known; select the columns first")
	}
	return &ops.Stack{}
}

func (s *step) pivot() pipeline.Op {
	in := s.frame()
	op := &ops.Pivot{Index: s.need("index").some().columns(in), Columns: s.need("columns").column(in), Values: s.need("values").column(in)}
	if aggregate := s.get("aggregate"); aggregate != nil {
		op.Function = aggregate.choice(pipeline.OfPivot.Names()...)
		op.Fill = s.fixed(s.get("fill"))
	} else {
		s.without(`without "aggregate"`, "fill")
	}
	if op.Columns == op.Values || slices.Contains(op.Index, op.Columns) || slices.Contains(op.Index, op.Values) {
		s.fail(`"index", "columns" and "values" must all differ`)
	}
	return op
}

func (s *step) dummies() pipeline.Op {
	op := &ops.Dummies{
		Columns: s.need("columns").some().columns(s.frame()), Dtype: s.fixed(s.get("dtype")),
		DropFirst: s.get("drop_first").flag(), NullsToo: s.get("nulls").flag(),
	}
	if slices.ContainsFunc(op.Columns, func(name pipeline.Name) bool { return !name.IsText() }) {
		s.get("columns").fail("expected names that are text")
	}
	if t := pipeline.TypeOfDtype(pipeline.DtypeOf(op.Dtype)); op.Dtype != nil && (!t.Kind.Numeric() || t.Logic != pipeline.NaNLogic) {
		s.get("dtype").fail(`expected a numpy dtype of numbers, such as "int64"`)
	}
	return op
}
