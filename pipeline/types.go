package pipeline

// Kind is the sort of value that a column holds.
type Kind uint8

// The kinds. Unknown is the zero Kind, so a forgotten case assumes nothing.
const (
	Unknown Kind = iota
	Number       // int or float throughout, but unknown which
	Int
	Float
	Bool
	Text
	Time
	Date
	Duration
	Category
	List
)

var kindNames = [...]string{"unknown", "number", "int", "float", "bool", "text", "time", "date", "duration", "category", "list"}

func (k Kind) String() string { return kindNames[k] }

// ParseKind is the inverse of Kind.String.
func ParseKind(name string) (Kind, bool) {
	for kind, known := range kindNames {
		if known == name {
			return Kind(kind), true
		}
	}
	return Unknown, false
}

// Numeric reports whether values of the kind are ints or floats.
func (k Kind) Numeric() bool { return k == Number || k == Int || k == Float }
