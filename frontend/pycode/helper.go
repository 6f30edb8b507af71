package pycode

import (
	"slices"
	"strings"
)

// Helper is a short function that a rewrite defines once in a file, so that the file does not depend on us.
type Helper struct {
	// Name is the wished name, and Parameters is what stands between the parentheses.
	Name, Parameters string
	// Doc is one line. Body is indented by tabs, uses double quotes, and calls pandas pd.
	Doc, Body string
	// Details is the rest of the docstring, which only a module of helpers has.
	Details string
	// Builtins lists those that the body uses, since a script may have hidden one.
	Builtins string
	// Variants, if it has any, holds the helper for each set of uses, and Use is its own set.
	Variants []*Helper
	Use      uint16
}

// Variants writes a helper for each set of uses below count, so that a script gets only the parts that it needs.
func Variants[Use ~uint16](count Use, write func(Use) Helper) []*Helper {
	helpers := make([]*Helper, count)
	for use := range count {
		helpers[use] = new(write(use))
		helpers[use].Variants, helpers[use].Use = helpers, uint16(use)
	}
	return helpers
}

// With is the variant that also serves the uses of another, or nil if that is a different helper.
func (h *Helper) With(other *Helper) *Helper {
	switch {
	case h.Name != other.Name:
		return nil
	case h.Variants == nil:
		return h
	}
	return h.Variants[h.Use|other.Use]
}

// When is the code of a part that only some variants have.
func When(holds bool, code string) string {
	if holds {
		return code
	}
	return ""
}

// Lines defines the helper under a name. It imports pandas itself unless the file has it as pd.
func (h *Helper) Lines(name string, hasPd bool) []string {
	body := strings.Split(strings.Trim(h.Body, "\n"), "\n")
	if !hasPd && strings.Contains(h.Body, "pd.") {
		if strings.HasPrefix(body[0], "import ") {
			body = slices.Insert(body, 1, "import pandas as pd")
		} else {
			body = slices.Insert(body, 0, "import pandas as pd", "")
		}
	}
	lines := []string{"def " + name + "(" + h.Parameters + "):", "\t\"\"\"" + h.Doc + "\"\"\""}
	for _, line := range body {
		lines = append(lines, strings.TrimRight("\t"+line, "\t"))
	}
	return lines
}
