package python

import "math/big"

// Span is a half-open range of byte offsets into Document.Text.
type Span struct{ Start, End int }

// Range makes every type that embeds a Span a Node.
func (s Span) Range() Span { return s }

// Contains reports whether inner lies within s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Node is any part of the tree. Shapes and spans are those of CPython 3.15's ast module,
// so a span leaves out the parentheses around an expression.
type Node interface{ Range() Span }

// Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

// Expr is an expression.
type Expr interface {
	Node
	isExpr()
	// Outer is the span with any enclosing grouping parentheses.
	Outer() Span
}

type stmt struct{ Span }

func (*stmt) isStmt() {}

type expr struct {
	Span
	outer Span
}

func (*expr) isExpr() {}

func (e *expr) Outer() Span {
	if e.outer == (Span{}) {
		return e.Span
	}
	return e.outer
}

// Module is a whole script, or all code cells of a notebook in order.
type Module struct {
	Span
	Body []Stmt
}

// Statements.
type (
	// FunctionDef is def or async def.
	FunctionDef struct {
		stmt
		Async      bool
		Name       string
		TypeParams []*TypeParam
		Params     []*Param
		Returns    Expr
		Decorators []Expr
		Body       []Stmt
	}
	// ClassDef is a class statement.
	ClassDef struct {
		stmt
		Name       string
		TypeParams []*TypeParam
		Bases      []Expr
		Keywords   []*Keyword
		Decorators []Expr
		Body       []Stmt
	}
	// Return has a nil Value when bare.
	Return struct {
		stmt
		Value Expr
	}
	// Delete is del.
	Delete struct {
		stmt
		Targets []Expr
	}
	// Assign is a = b = value.
	Assign struct {
		stmt
		Targets []Expr
		Value   Expr
	}
	// AugAssign holds its operator without the "=".
	AugAssign struct {
		stmt
		Target Expr
		Op     string
		Value  Expr
	}
	// AnnAssign has a nil Value when it only declares.
	AnnAssign struct {
		stmt
		Target, Annotation, Value Expr
	}
	// TypeAlias is the type statement.
	TypeAlias struct {
		stmt
		Name       *Name
		TypeParams []*TypeParam
		Value      Expr
	}
	// For is for or async for.
	For struct {
		stmt
		Async        bool
		Target, Iter Expr
		Body, Else   []Stmt
	}
	// While is a while loop.
	While struct {
		stmt
		Test       Expr
		Body, Else []Stmt
	}
	// If holds an elif as the only statement of Else.
	If struct {
		stmt
		Test       Expr
		Body, Else []Stmt
	}
	// With is with or async with.
	With struct {
		stmt
		Async bool
		Items []*WithItem
		Body  []Stmt
	}
	// Match is a match statement.
	Match struct {
		stmt
		Subject Expr
		Cases   []*MatchCase
	}
	// Raise has nil parts where they are left out.
	Raise struct {
		stmt
		Exc, Cause Expr
	}
	// Try has Star set for except*.
	Try struct {
		stmt
		Star                bool
		Body, Else, Finally []Stmt
		Handlers            []*Handler
	}
	// Assert is an assert statement.
	Assert struct {
		stmt
		Test, Msg Expr
	}
	// Import is import a.b as c.
	Import struct {
		stmt
		Names []*Alias
		Lazy  bool
	}
	// ImportFrom counts its leading dots in Level.
	ImportFrom struct {
		stmt
		Module string
		Level  int
		Names  []*Alias
		Lazy   bool
	}
	// Global is a global statement.
	Global struct {
		stmt
		Names []string
	}
	// Nonlocal is a nonlocal statement.
	Nonlocal struct {
		stmt
		Names []string
	}
	// ExprStmt is Displayed when it ends a notebook cell with no ";" after it.
	ExprStmt struct {
		stmt
		Value     Expr
		Displayed bool
	}
	// Pass is pass.
	Pass struct{ stmt }
	// Break is break.
	Break struct{ stmt }
	// Continue is continue.
	Continue struct{ stmt }
	// Magic is an IPython line in a notebook. The body of a cell magic that
	// RunsInPlace follows it as ordinary statements; any other cell magic spans its whole cell.
	Magic struct {
		stmt
		Prefix  string // "%", "%%", "!" or "?"
		Name    string // empty for "!" and "?"
		Args    string
		Targets []Expr // x in `x = !ls`
	}
)

// Expressions. Operators are spelt as in Python: "+", "//", "not", "and", "is not", "not in".
type (
	// BoolOp is a run of and, or a run of or.
	BoolOp struct {
		expr
		Op     string
		Values []Expr
	}
	// NamedExpr is target := value.
	NamedExpr struct {
		expr
		Target *Name
		Value  Expr
	}
	// BinOp is a binary operator.
	BinOp struct {
		expr
		Left  Expr
		Op    string
		Right Expr
	}
	// UnaryOp is a prefix operator.
	UnaryOp struct {
		expr
		Op      string
		Operand Expr
	}
	// Lambda is a lambda.
	Lambda struct {
		expr
		Params []*Param
		Body   Expr
	}
	// IfExp is body if test else other.
	IfExp struct {
		expr
		Test, Body, Else Expr
	}
	// Dict has a nil key for each **mapping.
	Dict struct {
		expr
		Keys, Values []Expr
	}
	// Set is a set display.
	Set struct {
		expr
		Elts []Expr
	}
	// List is a list display.
	List struct {
		expr
		Elts []Expr
	}
	// Tuple spans its own parentheses, if it has any.
	Tuple struct {
		expr
		Elts []Expr
	}
	// Comprehension has a Key only when Kind is DictComp, and then none if Elt is a **mapping.
	Comprehension struct {
		expr
		Kind     ComprehensionKind
		Key, Elt Expr
		Clauses  []*Clause
	}
	// Await is await.
	Await struct {
		expr
		Value Expr
	}
	// Yield is yield or yield from.
	Yield struct {
		expr
		From  bool
		Value Expr
	}
	// Compare is a chain of comparisons.
	Compare struct {
		expr
		Left        Expr
		Ops         []string
		Comparators []Expr
	}
	// Call is a call.
	Call struct {
		expr
		Func     Expr
		Args     []Expr
		Keywords []*Keyword
	}
	// JoinedStr is an f-string: text Constants and FormattedValues.
	JoinedStr struct {
		expr
		Values []Expr
	}
	// TemplateStr is a t-string. Its FormattedValues are kept as they are, for other code to format.
	TemplateStr struct {
		expr
		Values []Expr
	}
	// FormattedValue is one replacement field. Conversion is 0, 's', 'r' or 'a'.
	FormattedValue struct {
		expr
		Value      Expr
		Conversion byte
		Spec       *JoinedStr
	}
	// Constant is a literal; Kind says which field holds it.
	Constant struct {
		expr
		Kind  ConstantKind
		Bool  bool
		Int   *big.Int
		Float float64 // also the imaginary part
		Text  string  // also bytes
		// Inexact marks text that Go cannot hold or we cannot decode: lone surrogates, \N{...}.
		Inexact bool
	}
	// Attribute is value.attr.
	Attribute struct {
		expr
		Value Expr
		Attr  string
	}
	// Subscript is value[index].
	Subscript struct {
		expr
		Value, Index Expr
	}
	// Starred is *value.
	Starred struct {
		expr
		Value Expr
	}
	// Name holds its identifier in NFKC form, as Python compares it.
	Name struct {
		expr
		ID string
	}
	// Slice has nil parts where they are left out.
	Slice struct {
		expr
		Lower, Upper, Step Expr
	}
)

// Unpacks reports whether each turn gives any number of items, as in [*a for a in b] and {**a for a in b}.
func (c *Comprehension) Unpacks() bool { return isStarred(c.Elt) || c.Kind == DictComp && c.Key == nil }

// ConstantKind is the type of a literal.
type ConstantKind uint8

// The types of literals.
const (
	NoneConstant ConstantKind = iota
	BoolConstant
	IntConstant
	FloatConstant
	ImaginaryConstant
	TextConstant
	BytesConstant
	EllipsisConstant
)

// ComprehensionKind is what a comprehension builds.
type ComprehensionKind uint8

// The kinds of comprehension.
const (
	ListComp ComprehensionKind = iota
	SetComp
	DictComp
	GeneratorExp
)

// ParamKind is how a parameter takes its argument.
type ParamKind uint8

// The kinds of parameter, in the order in which they may appear.
const (
	PositionalOnly ParamKind = iota
	PositionalOrKeyword
	VarPositional
	KeywordOnly
	VarKeyword
)

// PatternKind is the form of a match pattern.
type PatternKind uint8

// The forms of pattern.
const (
	MatchValue PatternKind = iota
	MatchSingleton
	MatchSequence
	MatchMapping
	MatchClass
	MatchStar
	MatchAs
	MatchOr
)

// Parts of statements and expressions.
type (
	// Param spans its name and annotation.
	Param struct {
		Span
		Kind                ParamKind
		Name                string
		Annotation, Default Expr
	}
	// Keyword has an empty Name for **mapping.
	Keyword struct {
		Span
		Name  string
		Value Expr
	}
	// Alias is one imported name. As is empty when there is no "as".
	Alias struct {
		Span
		Name, As string
	}
	// WithItem is context as target.
	WithItem struct {
		Span
		Context, Target Expr
	}
	// Handler is an except clause.
	Handler struct {
		Span
		Type Expr
		Name string
		Body []Stmt
	}
	// Clause is one for of a comprehension, with its ifs.
	Clause struct {
		Span
		Async        bool
		Target, Iter Expr
		Ifs          []Expr
	}
	// TypeParam has Stars 1 for *Ts and 2 for **P.
	TypeParam struct {
		Span
		Name           string
		Stars          int
		Bound, Default Expr
	}
	// MatchCase is one case clause.
	MatchCase struct {
		Span
		Pattern *Pattern
		Guard   Expr
		Body    []Stmt
	}
	// Pattern is any match pattern; a form leaves the fields that it lacks empty.
	Pattern struct {
		Span
		Kind     PatternKind
		Value    Expr       // the value, the singleton or the class
		Name     string     // what as, * or ** binds
		Keys     []Expr     // of a mapping
		Attrs    []string   // keywords of a class pattern; they name the last of Patterns
		Patterns []*Pattern // all sub-patterns
	}
)
