package fold

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// fieldsOf gives the items in the content of a list or dict, if all are known single values, and any keys.
func fieldsOf(content interp.Value) (fields, keys []*pipeline.Expr) {
	var values []interp.Value
	switch content := content.(type) {
	case *interp.Items:
		if content != nil && !content.Open {
			values = content.Values
		}
	case *interp.Entries:
		if content != nil && !content.Open {
			values, keys = content.Values, content.Keys
		}
	}
	if !interp.All[*pipeline.Expr](values) {
		return nil, nil
	}
	for _, v := range values {
		fields = append(fields, v.(*pipeline.Expr))
	}
	return fields, keys
}

// fieldsLike is fieldsOf for content that has the shape of some other, and else nil.
func fieldsLike(content, like interp.Value) []*pipeline.Expr {
	fields, keys := fieldsOf(content)
	others, otherKeys := fieldsOf(like)
	if len(fields) != len(others) || !slices.EqualFunc(keys, otherKeys, (*pipeline.Expr).Equal) {
		return nil
	}
	return fields
}

// withFields is the content of a list or dict with other items.
func withFields(content interp.Value, fields []*pipeline.Expr) interp.Value {
	if entries, ok := content.(*interp.Entries); ok {
		return &interp.Entries{Keys: entries.Keys, Values: interp.AsValues(fields)}
	}
	return &interp.Items{Values: interp.AsValues(fields)}
}

// joinedFields is the content that a list or dict of one shape has on whichever path a fold takes, or nil.
func joinedFields(paths []interp.Path) interp.Value {
	last := paths[len(paths)-1].Result
	joined, _ := fieldsOf(last)
	if joined == nil {
		return nil
	}
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		fields := fieldsLike(path.Result, last)
		if fields == nil {
			return nil
		}
		for i := range joined {
			joined[i] = pipeline.If(path.Condition, fields[i], joined[i])
		}
	}
	return withFields(last, joined)
}
