package smt

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// script is one query in SMT-LIB 2. Symbols are numbered in order of use, so no user text
// reaches the solver, and queries of one shape share a cache entry.
type script struct {
	out strings.Builder
	// lets opens one binding for each compound term. Z3 4.8.12 is four times slower with define-fun.
	lets    strings.Builder
	terms   map[*Term]string
	symbols map[string]string
	texts   map[string]string
	defined map[string]string
}

func newScript() *script {
	return &script{terms: map[*Term]string{}, symbols: map[string]string{}, texts: map[string]string{}, defined: map[string]string{}}
}

func sortOf(t *Term) string {
	if t.boolean {
		return "Bool"
	}
	return "Real"
}

// name declares what t needs and returns the word that stands for it.
func (s *script) name(t *Term) string {
	if known, ok := s.terms[t]; ok {
		return known
	}
	word := s.spell(t)
	s.terms[t] = word
	return word
}

func (s *script) spell(t *Term) string {
	head := t.name
	switch t.kind {
	case number:
		return spellNumber(t)
	case text:
		return s.declare(s.texts, "t", t.name, "() Real")
	case symbol:
		pyTypes := make([]string, len(t.args))
		for i, arg := range t.args {
			pyTypes[i] = sortOf(arg)
		}
		signature := "(" + strings.Join(pyTypes, " ") + ") " + sortOf(t)
		head = s.declare(s.symbols, "x", t.name+" "+signature, signature)
	}
	if len(t.args) == 0 {
		return head
	}
	words := []string{head}
	for _, arg := range t.args {
		words = append(words, s.name(arg))
	}
	body := "(" + strings.Join(words, " ") + ")"
	word, ok := s.defined[body]
	if !ok {
		word = "d" + strconv.Itoa(len(s.defined))
		s.defined[body] = word
		s.lets.WriteString("(let ((" + word + " " + body + "))\n")
	}
	return word
}

func (s *script) declare(table map[string]string, prefix, key, signature string) string {
	word, ok := table[key]
	if !ok {
		word = prefix + strconv.Itoa(len(table))
		table[key] = word
		s.out.WriteString("(declare-fun " + word + " " + signature + ")\n")
	}
	return word
}

func spellNumber(t *Term) string {
	word := strings.TrimPrefix(t.value.Num().String(), "-") + ".0"
	if !t.value.IsInt() {
		word = "(/ " + word + " " + t.value.Denom().String() + ".0)"
	}
	if t.value.Sign() < 0 {
		word = "(- " + word + ")"
	}
	return word
}

// refutation returns the commands that assert the negation of claim, and the words for watch.
func refutation(claim *Term, watch []*Term) (string, []string) {
	s := newScript()
	asserted := "(not " + s.name(claim) + ")"
	words := make([]string, len(watch))
	var ties []string
	for i, t := range watch {
		words[i] = "w" + strconv.Itoa(i)
		ties = append(ties, "(= "+words[i]+" "+s.name(t)+")")
		s.out.WriteString("(declare-fun " + words[i] + " () " + sortOf(t) + ")\n")
	}
	if ties != nil {
		asserted = "(and " + asserted + " " + strings.Join(ties, " ") + ")"
	}
	if len(s.texts) > 1 {
		s.out.WriteString("(assert (<")
		for _, value := range slices.Sorted(maps.Keys(s.texts)) {
			s.out.WriteString(" " + s.texts[value])
		}
		s.out.WriteString("))\n")
	}
	s.out.WriteString("(assert " + s.lets.String() + asserted + strings.Repeat(")", len(s.defined)) + ")\n")
	return s.out.String(), words
}
