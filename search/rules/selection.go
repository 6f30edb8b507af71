package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Selection is the user's choice among the codes. The zero Selection takes all.
type Selection struct {
	// Select, unless it is nil, lists the only codes, and Ignore those to leave out.
	Select, Ignore []string
	// Plain leaves out every change that needs a guard, a witness, a mask of a column or a helper.
	Plain bool
}

// Omits reports whether a code is left out. What is stale may give a wrong result, so only Ignore leaves that out.
func (s Selection) Omits(kind Kind) bool {
	return s.Select != nil && !kind.IsStale() && !slices.Contains(s.Select, string(kind)) ||
		slices.Contains(s.Ignore, string(kind))
}

// Over is the choice that s, from the command line, makes of that of a project. Its own Select starts afresh.
func (s Selection) Over(project Selection) Selection {
	if s.Select == nil {
		s.Select, s.Ignore = project.Select, slices.Concat(s.Ignore, project.Ignore)
	} else {
		for _, stale := range StaleCodes {
			if project.Omits(Kind(stale)) && !slices.Contains(s.Select, stale) {
				s.Ignore = append(slices.Clip(s.Ignore), stale)
			}
		}
	}
	s.Plain = s.Plain || project.Plain
	return s
}

// Validate rejects a code that does not exist.
func (s Selection) Validate() error {
	for _, code := range slices.Concat(s.Select, s.Ignore) {
		if err := CheckCode(code); err != nil {
			return err
		}
	}
	return nil
}

// Codes lists the code of every kind of finding.
func Codes() (codes []string) {
	for _, info := range Kinds() {
		codes = append(codes, string(info.Kind))
	}
	return codes
}

// CheckCode rejects a code that does not exist.
func CheckCode(code string) error {
	if Kind(code).Info() == nil {
		return fmt.Errorf("there is no code %q; choose from %s", code, strings.Join(Codes(), ", "))
	}
	return nil
}
