package python

// loopTarget parses `for target in`.
func (p *parser) loopTarget() Expr {
	p.expect(tokFor)
	target := p.tupleOr(p.starTarget)
	p.expect(tokIn)
	return target
}

// starTarget stops below comparisons, so that it leaves a following "in" alone.
func (p *parser) starTarget() Expr {
	var target Expr
	if p.at(tokStar) {
		target = p.starred(p.bitwiseOr)
	} else {
		target = p.bitwiseOr()
	}
	checkTarget(target, assigning)
	return target
}

// targetUse completes the message "cannot ...".
type targetUse string

const (
	assigning targetUse = "assign to"
	deleting  targetUse = "delete"
)

// checkTarget fails unless e, which was parsed as an expression, is also a valid target.
func checkTarget(e Expr, use targetUse) {
	var parts []Expr
	switch e := e.(type) {
	case *Tuple:
		parts = e.Elts
	case *List:
		parts = e.Elts
	case *Starred:
		if use == deleting {
			fail(e.Start, "cannot delete a starred expression")
		}
		parts = []Expr{e.Value}
	default:
		checkSingleTarget(e, use)
	}
	for _, part := range parts {
		checkTarget(part, use)
	}
}

func checkSingleTarget(e Expr, use targetUse) {
	what := "an expression"
	switch e.(type) {
	case *Name, *Attribute, *Subscript:
		return
	case *Call:
		what = "a function call"
	case *Constant, *JoinedStr, *TemplateStr:
		what = "a literal"
	case *Tuple, *List, *Starred:
		what = "several targets here"
	}
	fail(e.Range().Start, "cannot %s %s", use, what)
}
