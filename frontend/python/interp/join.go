package interp

import (
	"slices"

	"magicpush/pipeline"
)

// Path is the state at the end of one path.
type Path struct {
	// Time is when the path ended: each cell then held cell.at(time).
	Time int
	// Condition tells this path from those after it.
	Condition *pipeline.Expr
	Result    Value
}

// Join continues with whichever of the paths, all begun at start, the script takes. It returns their joined result.
func (in *Interpreter) Join(start int, paths []Path) Value {
	if len(paths) == 1 && paths[0].Time == in.Now() {
		return paths[0].Result
	}
	j := &joiner{Interpreter: in, paths: paths}
	cells := in.Touched(start)
	values := make([]Value, len(cells))
	for i, c := range cells {
		values[i] = j.values(func(path Path) Value { return c.At(path.Time) })
	}
	for i, c := range cells {
		doubtful := c.Born < start && slices.ContainsFunc(paths, func(path Path) bool { return c.SurelyAt(path.Time) == nil })
		if values[i] != c.Value || doubtful != c.StampAt(in.Now()).Doubtful {
			in.SetMaybe(c, values[i], doubtful)
		}
	}
	result := j.values(func(path Path) Value { return path.Result })
	in.host.Joined()
	return result
}

// joiner makes one value of the values on several paths.
type joiner struct {
	*Interpreter
	paths []Path
}

func (j *joiner) values(of func(Path) Value) Value {
	var present []Path
	for _, path := range j.paths {
		if path.Result = of(path); path.Result != nil {
			present = append(present, path)
		}
	}
	if len(present) == 0 {
		return nil
	}
	distinct := []Value{present[0].Result}
	for _, path := range present {
		if !slices.ContainsFunc(distinct, func(v Value) bool { return SameValue(v, path.Result) }) {
			distinct = append(distinct, path.Result)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	if taken := j.takenToday(present); taken != nil {
		return taken
	}
	if j.callback != nil && j.callback.Fold != nil {
		if joined := j.callback.Fold(present); joined != nil {
			return joined
		}
	}
	switch {
	case All[*Items](distinct):
		return unitedItems(distinct)
	case All[*Entries](distinct):
		return unitedEntries(distinct)
	case All[*pipeline.Expr](distinct):
		return j.scalars(present)
	}
	if joined := j.joinedTuples(present); joined != nil {
		return joined
	}
	if joined := j.host.Join(present); joined != nil {
		return joined
	}
	if joined := j.plain(distinct); joined != nil {
		return joined
	}
	return &Either{Values: distinct}
}

func (j *joiner) scalars(paths []Path) Value {
	joined := paths[len(paths)-1].Result.(*pipeline.Expr)
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		joined = pipeline.If(path.Condition, path.Result.(*pipeline.Expr), joined)
	}
	if j.callback == nil {
		return j.Fresh(joined.PyTypes)
	}
	return joined
}

func unitedItems(values []Value) Value {
	united := &Items{Open: true}
	for _, v := range values {
		for _, item := range v.(*Items).Values {
			if !slices.Contains(united.Values, item) {
				united.Values = append(united.Values, item)
			}
		}
	}
	return united
}

func unitedEntries(values []Value) Value {
	united := &Entries{Open: true}
	for _, v := range values {
		for i, item := range v.(*Entries).Values {
			if !slices.Contains(united.Values, item) {
				united.Keys, united.Values = append(united.Keys, v.(*Entries).Keys[i]), append(united.Values, item)
			}
		}
	}
	return united
}

// plain joins values that hold no table and that nothing else can change, or returns nil.
func (j *joiner) plain(values []Value) Value {
	pyTypes, items := pipeline.PyTypes(0), pipeline.PyTypes(0)
	joined := &Data{Kind: "list", Born: j.Now()}
	for _, v := range values {
		if e, ok := v.(*pipeline.Expr); ok {
			pyTypes, joined.Kind = pyTypes|e.PyTypes, ""
			continue
		}
		if _, isPath := v.(FilePath); isPath {
			pyTypes, joined.Kind = pyTypes|pipeline.PyOther, ""
			continue
		}
		d := j.AsData(v)
		if d == nil {
			return nil
		}
		if _, isList := v.(*List); isList && v.(*List).Kind != "tuple" && (j.callback == nil || v.(*List).Content.Born < j.callback.Born) {
			return nil // a change through the joined value would go unseen
		}
		if d.Kind != joined.Kind {
			joined.Kind = ""
		}
		joined.Born, items = min(joined.Born, d.Born), items|d.Item
		if d.Inner != nil || d.Item == 0 && d.Kind != "list" {
			items |= pipeline.PyOther
		}
	}
	if joined.Kind != "" && items&pipeline.PyOther == 0 {
		joined.Item = items
	}
	return joined
}
