package python

// token is kept small because a file is lexed whole. MaxCodeBytes keeps offsets within 32 bits.
type token struct {
	kind       tokenKind
	start, end int32
}

func (t token) span() Span { return Span{int(t.start), int(t.end)} }

type tokenKind uint8

const (
	// Layout tokens, up to tokDedent, are part of no span.
	tokEnd tokenKind = iota
	tokNewline
	tokIndent
	tokDedent

	tokName
	tokNumber
	tokString
	tokFStringStart
	tokFStringText
	tokFStringEnd
	tokMagic

	tokLeftParen
	tokRightParen
	tokLeftBracket
	tokRightBracket
	tokLeftBrace
	tokRightBrace
	tokComma
	tokColon
	tokSemicolon
	tokDot
	tokEllipsis
	tokArrow
	tokBang
	tokAssign
	tokAugAssign
	tokWalrus
	tokComparison
	tokPipe
	tokCaret
	tokAmpersand
	tokShift
	tokSign
	tokStar
	tokSlash
	tokDoubleSlash
	tokPercent
	tokAt
	tokDoubleStar
	tokTilde

	tokFalse
	tokNone
	tokTrue
	tokAnd
	tokAs
	tokAssert
	tokAsync
	tokAwait
	tokBreak
	tokClass
	tokContinue
	tokDef
	tokDel
	tokElif
	tokElse
	tokExcept
	tokFinally
	tokFor
	tokFrom
	tokGlobal
	tokIf
	tokImport
	tokIn
	tokIs
	tokLambda
	tokNonlocal
	tokNot
	tokOr
	tokPass
	tokRaise
	tokReturn
	tokTry
	tokWhile
	tokWith
	tokYield

	tokenKinds
)

// spellings holds every operator and hard keyword.
var spellings = []struct {
	text string
	kind tokenKind
}{
	// An operator comes before any that it starts with.
	{"(", tokLeftParen}, {")", tokRightParen}, {"[", tokLeftBracket}, {"]", tokRightBracket},
	{"{", tokLeftBrace}, {"}", tokRightBrace}, {",", tokComma}, {";", tokSemicolon}, {"~", tokTilde},
	{":=", tokWalrus}, {":", tokColon}, {"...", tokEllipsis}, {".", tokDot},
	{"==", tokComparison}, {"=", tokAssign}, {"!=", tokComparison}, {"!", tokBang},
	{"<<=", tokAugAssign}, {"<<", tokShift}, {"<=", tokComparison}, {"<", tokComparison},
	{">>=", tokAugAssign}, {">>", tokShift}, {">=", tokComparison}, {">", tokComparison},
	{"**=", tokAugAssign}, {"**", tokDoubleStar}, {"*=", tokAugAssign}, {"*", tokStar},
	{"//=", tokAugAssign}, {"//", tokDoubleSlash}, {"/=", tokAugAssign}, {"/", tokSlash},
	{"->", tokArrow}, {"-=", tokAugAssign}, {"-", tokSign}, {"+=", tokAugAssign}, {"+", tokSign},
	{"%=", tokAugAssign}, {"%", tokPercent}, {"@=", tokAugAssign}, {"@", tokAt},
	{"|=", tokAugAssign}, {"|", tokPipe}, {"^=", tokAugAssign}, {"^", tokCaret},
	{"&=", tokAugAssign}, {"&", tokAmpersand},

	{"False", tokFalse}, {"None", tokNone}, {"True", tokTrue}, {"and", tokAnd}, {"as", tokAs},
	{"assert", tokAssert}, {"async", tokAsync}, {"await", tokAwait}, {"break", tokBreak},
	{"class", tokClass}, {"continue", tokContinue}, {"def", tokDef}, {"del", tokDel},
	{"elif", tokElif}, {"else", tokElse}, {"except", tokExcept}, {"finally", tokFinally},
	{"for", tokFor}, {"from", tokFrom}, {"global", tokGlobal}, {"if", tokIf}, {"import", tokImport},
	{"in", tokIn}, {"is", tokIs}, {"lambda", tokLambda}, {"nonlocal", tokNonlocal}, {"not", tokNot},
	{"or", tokOr}, {"pass", tokPass}, {"raise", tokRaise}, {"return", tokReturn}, {"try", tokTry},
	{"while", tokWhile}, {"with", tokWith}, {"yield", tokYield},
}

// spellingsByFirstByte indexes spellings, which is faster than hashing each word.
var spellingsByFirstByte = func() (index [256][]int) {
	for i, s := range spellings {
		index[s.text[0]] = append(index[s.text[0]], i)
	}
	return index
}()

// wordKind is the keyword that word spells, or tokName.
func wordKind(word string) tokenKind {
	for _, i := range spellingsByFirstByte[word[0]] {
		if spellings[i].text == word {
			return spellings[i].kind
		}
	}
	return tokName
}

func (k tokenKind) String() string {
	switch k {
	case tokEnd:
		return "the end of the code"
	case tokNewline:
		return "the end of the line"
	case tokIndent:
		return "an indented block"
	case tokDedent:
		return "the end of the block"
	case tokName:
		return "a name"
	case tokNumber:
		return "a number"
	case tokString, tokFStringStart, tokFStringText:
		return "a string"
	case tokFStringEnd:
		return "the end of the f-string"
	}
	for _, s := range spellings {
		if s.kind == k {
			return "'" + s.text + "'"
		}
	}
	return "a magic"
}
