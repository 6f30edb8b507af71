package smt

import (
	"math/big"
	"strings"
)

// Value is what a counterexample gives a watched term.
type Value struct {
	Bool   bool
	Number *big.Rat // nil for a Boolean
}

// valueReader reads the reply to get-value: ((name value) ...).
type valueReader struct {
	tokens []string
}

var spaced = strings.NewReplacer("(", " ( ", ")", " ) ")

func parseValues(reply string, count int) ([]Value, bool) {
	r := valueReader{strings.Fields(spaced.Replace(reply))}
	if r.next() != "(" {
		return nil, false
	}
	values := make([]Value, count)
	for i := range values {
		if r.next() != "(" {
			return nil, false
		}
		r.next() // the name
		value, ok := r.value()
		if !ok || r.next() != ")" {
			return nil, false
		}
		values[i] = value
	}
	return values, r.next() == ")" && len(r.tokens) == 0
}

func (r *valueReader) next() string {
	if len(r.tokens) == 0 {
		return ""
	}
	token := r.tokens[0]
	r.tokens = r.tokens[1:]
	return token
}

func (r *valueReader) value() (Value, bool) {
	token := r.next()
	if token != "(" {
		n, _ := new(big.Rat).SetString(token)
		return Value{Bool: token == "true", Number: n}, n != nil || token == "true" || token == "false"
	}
	operator := r.next()
	first, ok := r.value()
	if !ok || first.Number == nil {
		return Value{}, false
	}
	switch operator {
	case "-":
		first.Number.Neg(first.Number)
	case "/":
		second, ok := r.value()
		if !ok || second.Number == nil || second.Number.Sign() == 0 {
			return Value{}, false
		}
		first.Number.Quo(first.Number, second.Number)
	default:
		return Value{}, false
	}
	return first, r.next() == ")"
}
