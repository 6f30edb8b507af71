package pandas

import (
	"maps"
	"slices"
	"sort"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// cell is one changeable place: a variable, a field, or the content of a list or table.
type cell struct {
	value   value
	history []stamp
	born    int
	// list is the list whose content it is.
	list *list
	// calls are the runs of functions whose parameters its value came from.
	calls []*activation
	// exposed is set for a variable that unknown code may read, and volatile for one that it may set.
	exposed, volatile bool
}

type stamp struct {
	time  int
	value value
	// doubtful is set when a path leads here on which the cell was never set.
	doubtful bool
}

// memory logs every change, so that a branch can be undone and a slot can ask what a name held when it ran.
type memory struct {
	log   []*cell
	reads []read
}

func (m *memory) now() int { return len(m.log) }

func (m *memory) newCell(v value) *cell {
	c := &cell{born: m.now()}
	m.set(c, v)
	return c
}

func (m *memory) get(c *cell) value {
	m.reads = append(m.reads, read{cell: c, value: c.value})
	return c.value
}

func (m *memory) set(c *cell, v value) { m.setMaybe(c, v, false) }

func (m *memory) setMaybe(c *cell, v value, doubtful bool) {
	c.value, c.history = v, append(c.history, stamp{m.now(), v, doubtful})
	m.log = append(m.log, c)
}

// at is what the cell held just before a time.
func (c *cell) at(time int) value { return c.stampAt(time).value }

// surelyAt is at, or nil if the cell may be unset.
func (c *cell) surelyAt(time int) value {
	if held := c.stampAt(time); !held.doubtful {
		return held.value
	}
	return nil
}

func (c *cell) stampAt(time int) stamp {
	i := sort.Search(len(c.history), func(i int) bool { return c.history[i].time >= time })
	if i == 0 {
		return stamp{}
	}
	return c.history[i-1]
}

// forget erases all that happened since a time.
func (m *memory) forget(time int) {
	for _, c := range slices.Backward(m.log[time:]) {
		c.history = c.history[:len(c.history)-1]
		c.value = c.at(time)
	}
	m.log = m.log[:time]
}

// touched lists the cells that were set since a time, in order.
func (m *memory) touched(time int) []*cell {
	var cells []*cell
	seen := map[*cell]bool{}
	for _, c := range m.log[time:] {
		if !seen[c] {
			seen[c], cells = true, append(cells, c)
		}
	}
	return cells
}

// outcome is the state at the end of one path.
type outcome struct {
	// time is when the path ended: each cell then held cell.at(time).
	time int
	// condition tells this path from those after it.
	condition *pipeline.Expr
	result    value
}

// undo gives every cell the value that it had at a time.
func (m *memory) undo(time int) {
	for _, c := range m.touched(time) {
		if before := c.stampAt(time); before.value != c.value || before.doubtful != c.stampAt(m.now()).doubtful {
			m.setMaybe(c, before.value, before.doubtful)
		}
	}
}

// join continues with whichever of the paths, all begun at start, the script takes. It returns their joined result.
func (in *interpreter) join(start int, paths []outcome) value {
	if len(paths) == 1 && paths[0].time == in.now() {
		return paths[0].result
	}
	j := &joiner{interpreter: in, paths: paths}
	cells := in.touched(start)
	values := make([]value, len(cells))
	for i, c := range cells {
		values[i] = j.values(func(path outcome) value { return c.at(path.time) })
	}
	for i, c := range cells {
		doubtful := c.born < start && slices.ContainsFunc(paths, func(path outcome) bool { return c.surelyAt(path.time) == nil })
		if values[i] != c.value || doubtful != c.stampAt(in.now()).doubtful {
			in.setMaybe(c, values[i], doubtful)
		}
	}
	result := j.values(func(path outcome) value { return path.result })
	j.linkTwins()
	return result
}

// joiner makes one value of the values on several paths.
type joiner struct {
	*interpreter
	paths  []outcome
	tables []*table
}

func (j *joiner) values(of func(outcome) value) value {
	var present []outcome
	for _, path := range j.paths {
		if path.result = of(path); path.result != nil {
			present = append(present, path)
		}
	}
	if len(present) == 0 {
		return nil
	}
	distinct := []value{present[0].result}
	for _, path := range present {
		if !slices.ContainsFunc(distinct, func(v value) bool { return sameValue(v, path.result) }) {
			distinct = append(distinct, path.result)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	if taken := j.takenToday(present); taken != nil {
		return taken
	}
	switch {
	case all[view](distinct):
		return j.views(distinct)
	case all[*items](distinct):
		return unitedItems(distinct)
	case all[*entries](distinct):
		return unitedEntries(distinct)
	case all[*pipeline.Expr](distinct):
		return j.scalars(present)
	}
	if all[*record](distinct) {
		if joined := j.joinedRecords(present); joined != nil {
			return joined
		}
	}
	if joined := j.joinedTuples(present); joined != nil {
		return joined
	}
	if joined := j.objects(present); joined != nil {
		return joined
	}
	if joined := j.plain(distinct); joined != nil {
		return joined
	}
	return &either{values: distinct}
}

func sameValue(a, b value) bool {
	x, xIsScalar := a.(*pipeline.Expr)
	y, yIsScalar := b.(*pipeline.Expr)
	return a == b || xIsScalar && yIsScalar && x.Equal(y)
}

// equalToday is sameValue for the settings as they are.
func equalToday(a, b value) bool {
	x, y := scalar.AsConstant(a), scalar.AsConstant(b)
	return sameValue(a, b) || x != nil && y != nil && x.Today().Equal(y.Today())
}

func all[T any](values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { _, ok := v.(T); return !ok })
}

func (j *joiner) scalars(paths []outcome) value {
	joined := paths[len(paths)-1].result.(*pipeline.Expr)
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		joined = pipeline.If(path.condition, path.result.(*pipeline.Expr), joined)
	}
	if j.udf == nil {
		return j.fresh(joined.PyTypes)
	}
	return joined
}

func (j *joiner) views(values []value) value {
	kind := values[0].(view).kind
	var nodes []*pipeline.Node
	for _, v := range values {
		if v.(view).kind != kind || kind == arrayView {
			kind = otherView
		}
		nodes = append(nodes, j.materialize(v.(view)))
	}
	if kind == otherView {
		return view{kind: otherView, node: j.opaqueStep("a branch", nodes...)}
	}
	return viewOf(j.add(&ops.Choice{}, nodes...))
}

func unitedItems(values []value) value {
	united := &items{open: true}
	for _, v := range values {
		for _, item := range v.(*items).values {
			if !slices.Contains(united.values, item) {
				united.values = append(united.values, item)
			}
		}
	}
	return united
}

func unitedEntries(values []value) value {
	united := &entries{open: true}
	for _, v := range values {
		for i, item := range v.(*entries).values {
			if !slices.Contains(united.values, item) {
				united.keys, united.values = append(united.keys, v.(*entries).keys[i]), append(united.values, item)
			}
		}
	}
	return united
}

// objects joins tables, some of which may be None, or returns nil.
func (j *joiner) objects(paths []outcome) value {
	joined := &table{}
	var views []value
	for _, path := range paths {
		t, ok := path.result.(*table)
		switch {
		case scalar.Is(path.result, nil):
			joined.optional = true
		case !ok || t.escaped || t.state.at(path.time) == nil:
			return nil
		default:
			joined.optional, t.used = joined.optional || t.optional, true
			if !slices.Contains(joined.takenFrom, t) {
				joined.takenFrom = append(joined.takenFrom, t)
			}
			if content := t.state.at(path.time); !slices.Contains(views, content) {
				views = append(views, content)
			}
		}
	}
	if len(joined.takenFrom) == 1 {
		joined.takenFrom[0].optional = true
		return joined.takenFrom[0]
	}
	joined.state = j.newCell(j.views(views))
	j.tables = append(j.tables, joined)
	return joined
}

// linkTwins connects each joined table to those that it may be, if anything else still holds them.
func (j *joiner) linkTwins() {
	for _, joined := range j.tables {
		for _, t := range joined.takenFrom {
			shared := slices.ContainsFunc(j.tables, func(other *table) bool { return other != joined && slices.Contains(other.takenFrom, t) })
			if shared || t.base != nil || len(t.twins) > 0 || j.holders(t) > 0 {
				joined.twins, t.twins = append(joined.twins, t), append(t.twins, joined)
			}
		}
	}
}

// plain joins values that hold no table and that nothing else can change, or returns nil.
func (j *joiner) plain(values []value) value {
	pyTypes, items := pipeline.PyTypes(0), pipeline.PyTypes(0)
	joined := &data{kind: "list", born: j.now()}
	for _, v := range values {
		if e, ok := v.(*pipeline.Expr); ok {
			pyTypes, joined.kind = pyTypes|e.PyTypes, ""
			continue
		}
		if _, isPath := v.(filePath); isPath {
			pyTypes, joined.kind = pyTypes|pipeline.PyOther, ""
			continue
		}
		d := j.asData(v)
		if d == nil {
			return nil
		}
		if _, isList := v.(*list); isList && v.(*list).kind != "tuple" && (j.udf == nil || v.(*list).content.born < j.udf.born) {
			return nil // a change through the joined value would go unseen
		}
		if d.kind != joined.kind {
			joined.kind = ""
		}
		joined.born, items = min(joined.born, d.born), items|d.item
		if d.inner != nil || d.item == 0 && d.kind != "list" {
			items |= pipeline.PyOther
		}
	}
	if joined.kind != "" && items&pipeline.PyOther == 0 {
		joined.item = items
	}
	return joined
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
