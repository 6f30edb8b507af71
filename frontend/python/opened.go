package python

// OpeningCall finds the call whose result some code is: the code itself, or that of the with statement which names
// it. The name must be used nowhere else in that statement.
func OpeningCall(module *Module, code Expr) (call *Call) {
	name, isName := code.(*Name)
	if !isName {
		call, _ = code.(*Call)
		return call
	}
	Walk(module, func(n Node) bool {
		with, ok := n.(*With)
		if !ok || len(with.Items) != 1 || len(with.Body) == 0 || !with.Body[0].Range().Contains(name.Range()) {
			return n == Node(module) || n.Range().Contains(name.Range())
		}
		mentions := 0
		Walk(with, func(n Node) bool {
			if other, ok := n.(*Name); ok && other.ID == name.ID {
				mentions++
			}
			return true
		})
		_, isPlain := with.Body[0].(*Assign)
		_, returns := with.Body[0].(*Return)
		if target, ok := with.Items[0].Target.(*Name); ok && target.ID == name.ID && mentions == 2 && (isPlain || returns) {
			call, _ = with.Items[0].Context.(*Call)
		}
		return true
	})
	return call
}
