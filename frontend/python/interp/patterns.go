package interp

import (
	"magicpush/pipeline"
)

// Listing makes the list of names that a look at the file system gives. They match a pattern, unless that is "".
func (in *Interpreter) Listing(pattern string, item pipeline.PyTypes) *Data {
	return &Data{Kind: "list", Item: item, Born: in.Now(), pattern: pattern}
}

// ListingOf has a list that holds the items of another keep their pattern.
func (d *Data) ListingOf(source *Data) *Data {
	if source.ChangedAt == 0 {
		d.pattern = source.pattern
	}
	return d
}

// listed records that a name comes from a list.
func (in *Interpreter) listed(name *pipeline.Expr, d *Data) *pipeline.Expr {
	if d.pattern != "" && d.ChangedAt == 0 {
		in.Files().NotePattern(name, d.pattern)
	}
	return name
}
