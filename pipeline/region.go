package pipeline

// Statement is a piece of a program that a region takes whole or not at all.
type Statement struct {
	// Steps are those that it makes, without the idle ones.
	Steps []*Node
	// Reads lists the variables that it mentions. Frames gives the table of those that hold one, and Views names
	// those that hold something made of a table, such as a mask.
	Reads, Views []string
	Frames       map[string]*Node
	// Binds is the variable that it sets, and Result the table which that then holds, or nil.
	Binds  string
	Result *Node
	// Series stands in for Result if that is a Series with a step of its own.
	Series *Node
	// Logs is set for a message that is made of no table, where the script catches no error.
	Logs bool
	// Shares is set when Result may be a view of another table's memory.
	Shares bool
	// Plain is set when its steps and its variable are all that it does, and Moves when it may run earlier
	// than statements which use none of its variables.
	Plain, Moves bool
	// Heads are the starts of its chain of calls, the shortest first. Each can be cut off as a statement.
	Heads []*Statement
	// Origin is the front end's note of where this was written.
	Origin any
}

// Passage is statements that follow each other, and run once.
type Passage struct {
	Statements []*Statement
	// Source skips the steps above n that are no statement's.
	Source func(n *Node) *Node
	// Live reports whether code after a statement may read what a variable then holds.
	Live func(after *Statement, name string) bool
	// Refuses says why a region cannot be written, or gives nil.
	Refuses func(*Region) *Refusal
	// KeepsColumns is set when a setting may come to name a column that nothing uses today, and HandsOver when
	// unknown code may compute with a frame.
	KeepsColumns, HandsOver bool
}

// Refusal says why an engine cannot take a region.
type Refusal struct {
	// At is the step that must stay in pandas, or nil if the region only cannot end where it does.
	At  *Node
	Why string
}

// Port is a table that enters or leaves a region, and its variable.
type Port struct {
	Name string
	Node *Node
}

// Region is a part of a plan that another engine runs: a function from its Inputs to its Outputs.
type Region struct {
	Engine  Engine
	Passage *Passage
	// Statements are those that it stands for, in order. Earlier lie between them, and must now run before it.
	Statements, Earlier []*Statement
	Steps               []*Node
	Inputs, Outputs     []Port
	// Required is what the region needs of each step and input, by ID, and Seen what it must give of each output.
	Required, Seen map[int]Required
	// Rounds is set when the last digits of sums may change.
	Rounds bool
}

// Has reports whether a step is one of the region's, or one of its inputs.
func (r *Region) Has(n *Node) bool {
	_, ok := r.Required[r.Passage.Source(n).ID]
	return ok
}

// SetOf is the step whose column a Members expression reads.
func (r *Region) SetOf(members *Expr) *Node {
	// The front end lists the steps that all hold the same set.
	if holders, ok := members.Origin.([]*Node); ok && !r.Has(members.Node) {
		return r.Passage.Source(holders[0])
	}
	return r.Passage.Source(members.Node)
}

// Estimate is the cost model's view of a plan under pandas.
type Estimate interface {
	Rows(n *Node) float64
	Seconds(n *Node) float64
}

// Engine is another library that can run regions.
type Engine interface {
	// Name is as --engine takes it.
	Name() string
	// Saves estimates the seconds that a region spares, less those of its conversions.
	Saves(r *Region, estimate Estimate) float64
}

// PandasEngine runs pandas' own code on parts of the tables. So it raises wherever pandas would, and can give a Series.
// Its regions are for data that does not fit in memory, and are not cut by a message: that is written after them.
type PandasEngine interface {
	Engine
	RunsPandas()
}
