package scalar

import (
	"regexp"
	"strings"
)

var (
	printable = regexp.MustCompile(`^[ -~]{0,200}$`)
	// unlike finds the syntax that Go and Python may read in two ways.
	unlike = regexp.MustCompile(`\[:|[{}]|\(\?[^:]|\\[^wWsSdD[:punct:] ]|\[\^?\]|&&|--|~~|\|\||\[\[|\)[*+]`)
	// lookarounds is a pattern that only tests a position.
	lookaround  = regexp.MustCompile(`\(\?(<?)([=!])([^()]+)\)`)
	lookarounds = regexp.MustCompile(`^(` + lookaround.String() + `)+$`)
	reference   = regexp.MustCompile(`\\([1-9])`)
	// plainReplacement has no escape but references to groups.
	plainReplacement = regexp.MustCompile(`^([^\\$]|\\[1-9]([^\\$0-9]|$)|\\[1-9]\\[1-9]$)*$`)
)

// Substitute is re.sub, for the patterns that tidy the names of columns and for short ASCII texts.
func Substitute(pattern, replacement, text string) (string, bool) {
	if !printable.MatchString(pattern+replacement+text) || !plainReplacement.MatchString(replacement) {
		return "", false
	}
	if lookarounds.MatchString(pattern) {
		return insertAt(pattern, replacement, text)
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil || unlike.MatchString(pattern) {
		return "", false
	}
	// The two differ on a match of nothing.
	for i := range len(text) + 1 {
		if at := compiled.FindStringIndex(text[i:]); at != nil && at[0] == at[1] {
			return "", false
		}
	}
	return compiled.ReplaceAllString(text, reference.ReplaceAllString(replacement, "$${$1}")), true
}

// insertAt puts a text at each position that passes all the lookarounds of a pattern.
func insertAt(pattern, inserted, text string) (string, bool) {
	fails := make([]bool, len(text)+1)
	for _, test := range lookaround.FindAllStringSubmatch(pattern, -1) {
		behind, wanted, body := test[1] == "<", test[2] == "=", test[3]
		anchored, otherEnd := "^(?:"+body+")", "^"
		if behind {
			anchored, otherEnd = "(?:"+body+")$", "$"
		}
		compiled, err := regexp.Compile(anchored)
		if err != nil || unlike.MatchString(body) || strings.Contains(strings.ReplaceAll(body, "[^", ""), otherEnd) {
			return "", false
		}
		for i := range fails {
			side := text[i:]
			if behind {
				side = text[:i]
			}
			fails[i] = fails[i] || compiled.MatchString(side) != wanted
		}
	}
	var result strings.Builder
	for i, failed := range fails {
		if !failed {
			result.WriteString(inserted)
		}
		result.WriteString(text[i:min(i+1, len(text))])
	}
	return result.String(), !strings.Contains(inserted, `\`)
}
