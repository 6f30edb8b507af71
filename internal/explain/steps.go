package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
)

// Status is what the rewrite has done to a step.
type Status string

// The statuses. A step that is as it was has none.
const (
	Added   Status = "added"
	Changed Status = "changed"
	Removed Status = "removed"
)

// Step is one node of a plan as it is drawn. It has the same ID before and after.
type Step struct {
	ID   int `json:"id"`
	Cell int `json:"cell,omitempty"`
	Line int `json:"line"`
	// File is set for a step in a file that uses the script.
	File   string `json:"file,omitempty"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	Inputs []int  `json:"inputs"`
	Status Status `json:"status,omitempty"`
	// Folded is the number of unchanged steps that it stands for, in a plan that is shown to people.
	Folded int `json:"-"`

	// landmark is set for a filter or a reader.
	landmark bool
}

// Where is the step's line, in short.
func (s Step) Where() string {
	if s.Folded > 0 {
		return ""
	}
	if s.File != "" {
		return fmt.Sprintf("%s:%d", filepath.Base(s.File), s.Line)
	}
	if s.Cell > 0 {
		return fmt.Sprintf("cell %d:%d", s.Cell, s.Line)
	}
	return fmt.Sprint("line ", s.Line)
}

// stepsOf leaves out the steps that do nothing. With an original, it marks how the others differ from it.
func stepsOf(plan, original *pipeline.Plan) []Step {
	was := map[int]string{}
	if original != nil {
		for _, step := range stepsOf(original, nil) {
			was[step.ID] = step.Detail
		}
	}
	steps, shownAs := []Step{}, map[int]int{}
	for _, n := range plan.Nodes {
		switch n.Op.(type) {
		case *ops.RowLoop, *ops.LightLoop, *ops.Repeat, *ops.Once:
			continue // other steps show what it computes
		}
		slot, isSlot := n.Op.(*ops.Slot)
		if _, touches := n.Op.(*ops.Touch); touches || ops.GroupCallOf(n) != nil || isSlot && slot.Filter == nil {
			shownAs[n.ID] = shownAs[n.Inputs[0].ID]
			continue
		}
		shownAs[n.ID] = n.ID
		step := Step{ID: n.ID, Cell: n.Pos.Cell, Line: n.Pos.Line, Title: n.Op.Title(), Detail: detailOf(n), Inputs: []int{}}
		step.File, step.landmark = session.Relative(n.Pos.File), isFilter(n) || cost.Loads(n)
		for _, input := range n.Inputs {
			step.Inputs = append(step.Inputs, shownAs[input.ID])
		}
		if _, removed := n.Op.(*ops.Identity); removed || n.Is(pipeline.StoresResult) {
			step.Title = "set"
		}
		switch detail, existed := was[n.ID]; {
		case original == nil:
		case !existed:
			step.Status = Added
		case isRemoved(n):
			step.Status, step.Detail = Removed, detail
		case detail != step.Detail:
			step.Status = Changed
		}
		steps = append(steps, step)
	}
	return steps
}

func isRemoved(n *pipeline.Node) bool {
	_, removed := n.Op.(*ops.Identity)
	return removed || n.Is(pipeline.Filters) && len(n.Op.Exprs()) == 0
}

func detailOf(n *pipeline.Node) string {
	switch op := n.Op.(type) {
	case *ops.Read:
		return readDetail(op)
	case *ops.Filter:
		return maskText(op.Mask())
	case *ops.Slot:
		if !op.Strict() {
			return maskText(op.Filter) + ", keeping the rows that later steps need"
		}
		return maskText(op.Filter)
	case *ops.Compute:
		if op.Expr.Is(pipeline.OnRows) {
			return columnText(op.Name) + " = " + maskText(op.Expr.Args[1]) + " where " + maskText(op.Expr.Args[0])
		}
		return columnText(op.Name) + " = " + maskText(op.Expr)
	case *ops.ToSeries:
		return maskText(op.Expr)
	case *ops.Join:
		if left, right := op.Keys[pipeline.Left], op.Keys[pipeline.Right]; !slices.Equal(left, right) {
			return columnsText("on ", left) + columnsText(" = ", right)
		}
		return columnsText("on ", op.Keys[pipeline.Left])
	case *ops.Aggregate:
		return columnsText("", op.Keys)
	case *ops.GroupApply:
		return op.Func.Name + columnsText(" by ", op.Keys)
	case *ops.Dedupe:
		return columnsText("by ", op.Subset)
	case *ops.Select:
		return columnsText("", op.Names)
	case *ops.Drop:
		return columnsText("", op.Names)
	case *ops.Melt:
		return strings.TrimSpace(columnsText("", op.Values) + columnsText(" by ", op.IDs))
	case *ops.Sort:
		var keys []pipeline.Name
		for _, key := range op.Keys {
			keys = append(keys, key.Column)
		}
		return columnsText("by ", keys)
	}
	return ""
}

func readDetail(read *ops.Read) string {
	detail := session.Relative(read.Path)
	if read.Except {
		detail += columnsText(", without ", read.Columns)
	} else {
		detail += columnsText(", only ", read.Columns)
	}
	if read.Filter != nil {
		detail += ", where " + maskText(read.Filter)
	}
	return strings.TrimPrefix(detail, ", ")
}

func columnsText(prefix string, names []pipeline.Name) string {
	if len(names) == 0 {
		return ""
	}
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = columnText(name)
	}
	return prefix + strings.Join(texts, ", ")
}

func columnText(name pipeline.Name) string {
	switch {
	case name.IsLevel():
		return "index"
	case name == pipeline.Values:
		return "values"
	case python.IsIdentifier(string(name)):
		return string(name)
	}
	return "`" + strings.Trim(name.String(), `"`) + "`"
}

// unwritten stands for what only the running script knows, or is too long.
const unwritten = "…"

// maxShownSize keeps an expression whose parts are shared many times from being written out.
const maxShownSize = 300

// maskText writes an expression for reading: columns go by their bare names, and "…" is a value known only at run time.
func maskText(e *pipeline.Expr) string {
	if e.Size() > maxShownSize {
		return unwritten
	}
	printer := &pycode.Printer{Frame: "df", Schema: pipeline.Unmodelled()}
	printer.Spell = func(part *pipeline.Expr) (pycode.Code, bool) {
		var text string
		switch {
		case part.Form == pipeline.ColumnRef:
			text = columnText(pipeline.Name(part.Name))
		case part.Form == pipeline.Apply:
			text = strings.TrimPrefix(part.Func.Name, "a ") + "(" + printer.Arguments(part, 0) + ")"
		case part.IsSQL():
			text = strings.TrimPrefix(part.Name, "sql.") + "(" + printer.Arguments(part, 0) + ")"
		case part.SharesKey():
			text = fmt.Sprintf("any(%s%s)", printer.Arguments(part, 0), columnsText(" by ", part.Keys))
		case part.Form == pipeline.Window:
			text = fmt.Sprintf("%s(%s%s)", strings.TrimPrefix(part.Name, "transform."), printer.Arguments(part, 0), columnsText(" by ", part.Keys))
		case part.Form == pipeline.Members:
			text = columnText(pipeline.Name(part.Name)) + " of " + part.Node.Pos.Where()
		case part.Is("store"):
			text = "where(" + printer.Arguments(part, 0) + ")"
		case part.Form == pipeline.Variable, part.Form == pipeline.Result, part.Form == pipeline.Whole && (part.Name == "" || len(part.Args) == 0):
			text = unwritten
		}
		return pycode.Code{Text: text, Binds: pycode.Atom}, text != ""
	}
	if text := printer.Print(e.Today()).Text; printer.Err == nil {
		return text
	} else if tests := pipeline.Conjuncts(e); len(tests) > 1 {
		texts := make([]string, len(tests))
		for i, test := range tests {
			texts[i] = "(" + maskText(test) + ")"
		}
		return strings.Join(texts, " & ")
	}
	return unwritten
}
