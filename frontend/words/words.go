// Package words holds sets of names, written as lists with spaces between.
package words

import (
	"strings"
)

// Set holds names.
type Set map[string]bool

// Of is the set of the words in a text.
func Of(text string) Set {
	members := Set{}
	for word := range strings.FieldsSeq(text) {
		members[word] = true
	}
	return members
}

// In reports whether a list has a word.
func In(word, list string) bool {
	for member := range strings.FieldsSeq(list) {
		if member == word {
			return true
		}
	}
	return false
}

// Table maps each word of the lists to the key of its list.
func Table[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for key, list := range lists {
		for word := range strings.FieldsSeq(list) {
			table[word] = key
		}
	}
	return table
}
