package python

import (
	"errors"
	"fmt"
)

// ErrNotPython is wrapped by the error for a notebook whose kernel runs another language.
var ErrNotPython = errors.New("not a Python notebook")

// SyntaxError says why a file cannot be read as Python. File is empty for ParseExpr.
type SyntaxError struct {
	File string
	Pos  Position
	Msg  string

	cause error
}

func (e *SyntaxError) Error() string {
	if e.File == "" {
		return fmt.Sprintf("%s: %s", e.Pos, e.Msg)
	}
	return fmt.Sprintf("%s:%s: %s", e.File, e.Pos, e.Msg)
}

func (e *SyntaxError) Unwrap() error { return e.cause }

// failure unwinds the lexer and the parser as a panic, which try turns back into a value.
type failure struct {
	offset  int
	message string
	// overLimit marks code that may be valid Python, so a notebook cannot just pass over its cell.
	overLimit bool
}

func fail(offset int, format string, args ...any) {
	panic(&failure{offset: offset, message: fmt.Sprintf(format, args...)})
}

func failLimit(offset int, what string, limit int) {
	panic(&failure{offset, fmt.Sprintf("%s (the limit is %d)", what, limit), true})
}

func try(step func()) (failed *failure) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *failure:
			failed = r
		default:
			panic(r)
		}
	}()
	step()
	return nil
}

// errorAt places an error in text that is not, or not yet, a Document's.
func errorAt(name, text string, offset int, message string) *SyntaxError {
	return (&Document{Name: name, Text: text}).syntaxError(offset, message)
}

func (d *Document) syntaxError(offset int, message string) *SyntaxError {
	return &SyntaxError{File: d.Name, Pos: d.Position(offset), Msg: message}
}

func tooLarge(name, what string, limit int) *SyntaxError {
	return errorAt(name, "", 0, fmt.Sprintf("%s is too large (the limit is %d MB)", what, limit>>20))
}
