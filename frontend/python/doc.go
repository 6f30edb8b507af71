// Package python turns scripts and notebooks into syntax trees with byte spans, and edits to those
// spans back into files. It knows nothing of pandas.
//
// The grammar is that of Python 3.15, and shapes and spans are those of its ast module. Like
// ast.parse, the parser leaves out the compiler's later checks, such as return outside a function.
// No tree is deeper than MaxTreeDepth, so callers may recurse freely.
//
// An edit changes no byte outside its span: not the encoding, the line ends or a notebook's outputs.
package python

// Limits on the input. Past one, Parse returns a SyntaxError that names it.
const (
	// MaxCodeBytes bounds a script, or all code cells of a notebook together.
	MaxCodeBytes = 4 << 20
	// MaxNotebookBytes bounds a notebook file with its outputs.
	MaxNotebookBytes = 256 << 20
	// MaxBrackets bounds nested brackets, as in CPython.
	MaxBrackets = 200
	// MaxIndents bounds levels of indentation, the top level included, as in CPython.
	MaxIndents = 100
	// MaxTreeDepth bounds the tree, where each link of a.b.c, a + b + c or elif adds a level.
	MaxTreeDepth = 2000
	// MaxIntDigits bounds a decimal integer literal, as in CPython, and an octal one.
	MaxIntDigits = 4300
)
