package pipeline

// Accidents is a set of the things that pandas' merge does for some sizes of its inputs only.
type Accidents uint8

const (
	// Reordering: before 3.1, an inner merge loses the order of the left rows if its result is as long
	// as they are, though one has no match. That takes a key which the right side repeats.
	Reordering Accidents = 1 << iota
	// UntypedKeys: a source without rows gives keys of objects. merge rejects those beside floats
	// if both sides are empty, and does not look if just one is.
	UntypedKeys
)

// Property is something that dropped rows can decide.
type Property string

// The properties. The user can allow the first five to change.
const (
	Labels      Property = "labels"
	Order       Property = "order"
	Dtypes      Property = "dtypes"
	Rounding    Property = "rounding"
	Errors      Property = "errors"
	DataColumns Property = "columns"
	EmptyFrame  Property = "empty"
	Purity      Property = "purity"
	Raising     Property = "raising"
)

// Hazard is a seen property that dropped rows could decide.
type Hazard struct {
	Property Property
	Why      string
	// SeenBy is the step that sees it, if that is not the operator itself.
	SeenBy *Node
	// Input is the input whose rows decide it, or AnyInput.
	Input int
	// Pinnable is set when a cast of the result would do in place of Repair.
	Pinnable bool
	// OfEmptySide is set when a key set can cause it too, though that leaves the matches of a join as they are.
	OfEmptySide bool
	// Unless is a test of the result. The hazard is gone if every row that matters passes it.
	Unless *Expr
	// OfNoValue is set when it is gone as long as the step's function gives some group a value.
	OfNoValue bool
	// Before is the release of pandas from which it is gone, or zero.
	Before Version
	// Repair removes the hazard, or is nil.
	Repair *Repair
}

// AnyInput marks a hazard of all inputs.
const AnyInput = -1

// RepairKind is a way to remove a hazard.
type RepairKind uint8

// The kinds of repair. The first four travel up with the filter; the others edit the step itself.
const (
	// KeepAny filters only if a row remains that passes all Exprs.
	KeepAny RepairKind = iota
	// KeepDistinct also keeps the first row for each distinct value of Exprs or, with none,
	// for each pattern of nulls in the whole row.
	KeepDistinct
	// CheckKinds filters only if the columns in Exprs are of their guessed kinds, or as Asks says.
	// One of unknown kind must hold text.
	CheckKinds
	// PinFormat guesses the date format of Exprs[0] before the filter, and passes it to Call.
	PinFormat
	// Flatten passes result_type="reduce" to Call.
	Flatten
	// PinDtype casts the result of Call to the dtype that it has when there are rows.
	PinDtype
	// AvoidAccidents has a merge avoid Accidents.
	AvoidAccidents
)

// Check is something that a guard can ask of a whole column.
type Check string

// The checks.
const (
	OfItsKind Check = ""
	OfFloats  Check = "floats"
	Complete  Check = "complete"
	Unmixed   Check = "unmixed"
)

// Repair is a small addition that keeps a seen property when rows are dropped.
type Repair struct {
	Kind  RepairKind
	Exprs []*Expr
	// Sums makes a KeepAny stricter: the rows that remain and pass Exprs must keep the rounding of those sums.
	Sums *Sums
	// Asks is what a CheckKinds wants of its columns.
	Asks Check
	// Unmixed makes a CheckKinds ask less: that its columns hold text if they hold objects.
	Unmixed bool
	// Leading makes a KeepDistinct keep that many of the first rows, and no others.
	Leading   int
	Accidents Accidents
	// Node and Call are the step and the call in it that need the repair.
	Node *Node
	Call *Expr
	// Why completes "keep these rows, since ...".
	Why string
}

// Travels reports whether the repair is made where the filter is placed.
func (r *Repair) Travels() bool { return r.Kind <= PinFormat }

// DtypeHazard is the hazard, if any, of a dtype that dropped rows decide.
func DtypeHazard(seen Seen, disturbs Use, why string, repair *Repair) []Hazard {
	if seen.Use&disturbs == 0 {
		return nil
	}
	if repair != nil {
		repair.Why = why
	}
	return []Hazard{{Property: Dtypes, Why: why, SeenBy: seen.By, Input: AnyInput, Repair: repair}}
}

func NeedsRow(why string, passing ...*Expr) []Hazard {
	return []Hazard{{Property: EmptyFrame, Why: why, Input: AnyInput, Repair: &Repair{Kind: KeepAny, Exprs: passing, Why: why}}}
}

func Guard(passing ...*Expr) *Repair { return &Repair{Kind: KeepAny, Exprs: passing} }

// TypeCheck is the repair that checks a column of unknown kind as the script runs, or nil for other expressions.
func TypeCheck(e *Expr, unmixed bool) *Repair {
	if name, ok := e.Column(); !ok || !name.IsLabel() {
		return nil
	}
	return &Repair{Kind: CheckKinds, Exprs: []*Expr{e}, Unmixed: unmixed}
}

func Witness(exprs ...*Expr) *Repair { return &Repair{Kind: KeepDistinct, Exprs: exprs} }

func NullTests(test string, names []Name) []*Expr {
	tests := make([]*Expr, len(names))
	for i, name := range names {
		tests[i] = Fn(test, Col(name))
	}
	return tests
}
