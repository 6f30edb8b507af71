package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// asNamedFormula makes settings of the literals in a value such as date(2024, 1, 1), which has just been given a name.
// The user may edit them there, so an edit must read that name. It returns any other value as it is.
func (in *Interpreter) asNamedFormula(v Value, id func() int, s Setting) Value {
	e, ok := v.(*pipeline.Expr)
	if !ok || e == nil || len(e.Args) == 0 || e.Size() > pipeline.MaxExprSize || e.Any(scalar.VariesAtRunTime) || !e.Any(scalar.IsLiteral) {
		return v
	}
	last := id()
	return e.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if scalar.IsLiteral(part) {
			last = in.SettingID(last, part.Key())
			return NewSetting(part, last, s)
		} else if len(part.Args) > 0 {
			return part.WithOrigin(nil)
		}
		return part
	})
}

// computesWithLiteral reports whether a setting is spelt as BASE * 2 is.
func computesWithLiteral(e *pipeline.Expr) bool {
	var operands []python.Expr
	switch code := e.Origin.(*Spelling).Node.(type) {
	case *python.BinOp:
		operands = []python.Expr{code.Left, code.Right}
	case *python.Call:
		operands = code.Args
	}
	return slices.ContainsFunc(operands, func(operand python.Expr) bool {
		_, isConstant := operand.(*python.Constant)
		_, isComputed := operand.(*python.BinOp)
		return isConstant || isComputed
	})
}

// newSettingID numbers a setting that equals no other.
func (in *Interpreter) newSettingID() int { return in.SettingID(0, new(int)) }
