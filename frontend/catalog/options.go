package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// idleOptions change neither names nor kinds, whatever their value.
var idleOptions = map[Format][]string{
	CSV: {"cache_dates", "date_format", "date_parser", "dayfirst", "encoding_errors", "float_precision",
		"infer_datetime_format", "memory_map", "storage_options", "verbose"},
	Parquet: {"buffer_size", "filters", "memory_map", "pre_buffer", "storage_options", "use_threads"},
	Feather: {"storage_options", "use_threads"},
	Excel:   {"date_format", "date_parser", "storage_options", "verbose"},
	SQLite:  {"chunksize", "coerce_float", "params"},
}

// DecidingOptions returns the options that can change what Describe finds.
// It leaves out the rest, such as storage_options, which may hold a password.
func (s Source) DecidingOptions() map[string]any {
	deciding := make(map[string]any, len(s.Options))
	for name, value := range s.Options {
		if !slices.Contains(idleOptions[s.Format], name) {
			deciding[name] = value
		}
	}
	return deciding
}

// options hands out a call's arguments one by one. Whatever nobody takes is refused by finish,
// so the code that models an option is also its allow-list entry.
type options struct {
	left map[string]any
	err  error
}

func optionsOf(source Source) *options { return &options{left: source.DecidingOptions()} }

func (o *options) take(name string) (value any, given bool) {
	value, given = o.left[name]
	delete(o.left, name)
	return value, given
}

// optional takes an argument for which None means the default.
func (o *options) optional(name string) any {
	value, _ := o.take(name)
	return value
}

func (o *options) refuse(name string, value any) {
	switch {
	case o.err != nil:
	case holdsUnknown(value):
		o.err = fmt.Errorf("%s= is only known when the script runs, and it can change the columns", name)
	default:
		o.err = fmt.Errorf("%s=%s is not supported, and it can change the columns", name, spell(value))
	}
}

func (o *options) finish() error {
	if o.err == nil && len(o.left) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(o.left)))
		return fmt.Errorf("%s= is not supported, and it can change the columns", name)
	}
	return o.err
}

// only accepts an argument that is absent, None or one of the listed values.
func (o *options) only(name string, accepted ...any) any {
	value := o.optional(name)
	if value != nil && !slices.Contains(accepted, value) {
		o.refuse(name, value)
		return nil
	}
	return value
}

func (o *options) flag(name string, byDefault bool) bool {
	value, given := o.take(name)
	set, ok := value.(bool)
	if given && !ok {
		o.refuse(name, value)
	}
	return set || !given && byDefault
}

// character takes a one-byte argument. Zero stands for None.
func (o *options) character(name string, byDefault byte) byte {
	value, given := o.take(name)
	if !given {
		return byDefault
	}
	if text, ok := value.(string); ok && len(text) == 1 && text != "\x00" {
		return text[0]
	}
	if value != nil {
		o.refuse(name, value)
	}
	return 0
}

func holdsUnknown(value any) bool {
	switch value := value.(type) {
	case Unknown:
		return true
	case []any:
		return slices.ContainsFunc(value, holdsUnknown)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsUnknown)
	}
	return false
}

// spell writes a value as the script would.
func spell(value any) string {
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case string:
		return fmt.Sprintf("%q", value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = spell(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return "{...}"
	}
	return fmt.Sprint(value)
}
