package schemas

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas"
	"magicpush/internal/config"
	"magicpush/internal/postgres"
	"magicpush/internal/session"
)

// Connect returns the schemas of a script's PostgreSQL queries, and a note for each that has none.
func Connect(script *session.Script, python string) (entries []config.Entry, notes []pandas.Note) {
	client := &postgres.Client{Python: python, Script: script.Doc}
	defer client.Close()
	for _, source := range script.Sources {
		if source.Format != catalog.PostgreSQL {
			continue
		}
		table, err := client.Describe(source.Source)
		if err != nil {
			notes = append(notes, pandas.Note{Text: fmt.Sprintf("no schema over %s: %v", source.Opener.Label(), err)})
		}
		entry := config.Entry{Source: source.Source, Table: table}
		entry.Source.Opener = catalog.Opener{}
		entry.Source.Path, _ = filepath.Abs(script.Path) // loading the script has needed this too
		at := slices.IndexFunc(entries, func(e config.Entry) bool { return reflect.DeepEqual(e.Source, entry.Source) })
		if at < 0 {
			entries = append(entries, entry)
		} else if !reflect.DeepEqual(entries[at].Table, table) {
			entries[at].Table, entries[at].Unreadable = nil, "two connections that are written alike give other columns"
		}
	}
	entries = slices.DeleteFunc(entries, func(e config.Entry) bool { return e.Table == nil && e.Unreadable == "" })
	return entries, slices.Compact(notes)
}
