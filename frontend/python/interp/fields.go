package interp

import (
	"slices"

	"magicpush/pipeline"
)

// FieldsOf gives the items in the content of a list or dict, if all are known single values, and any keys.
func FieldsOf(content Value) (fields, keys []*pipeline.Expr) {
	var values []Value
	switch content := content.(type) {
	case *items:
		if content != nil && !content.Open {
			values = content.Values
		}
	case *Entries:
		if content != nil && !content.Open {
			values, keys = content.Values, content.Keys
		}
	}
	if !All[*pipeline.Expr](values) {
		return nil, nil
	}
	for _, v := range values {
		fields = append(fields, v.(*pipeline.Expr))
	}
	return fields, keys
}

// FieldsLike is FieldsOf for content that has the shape of some other, and else nil.
func FieldsLike(content, like Value) []*pipeline.Expr {
	fields, keys := FieldsOf(content)
	others, otherKeys := FieldsOf(like)
	if len(fields) != len(others) || !slices.EqualFunc(keys, otherKeys, (*pipeline.Expr).Equal) {
		return nil
	}
	return fields
}

// WithFields is the content of a list or dict with other items.
func WithFields(content Value, fields []*pipeline.Expr) Value {
	if entries, ok := content.(*Entries); ok {
		return &Entries{Keys: entries.Keys, Values: AsValues(fields)}
	}
	return &items{Values: AsValues(fields)}
}

// joinedFields is the content that a list or dict of one shape has on whichever path a fold takes, or nil.
func (j *joiner) joinedFields(paths []Path) Value {
	last := paths[len(paths)-1].Result
	joined, _ := FieldsOf(last)
	if joined == nil || j.callback == nil || !j.callback.Folding {
		return nil
	}
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		fields := FieldsLike(path.Result, last)
		if fields == nil {
			return nil
		}
		for i := range joined {
			joined[i] = pipeline.If(path.Condition, fields[i], joined[i])
		}
	}
	return WithFields(last, joined)
}
