package session

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/layout"
	"magicpush/frontend/python/naming"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/rules"
)

// This file gives a function the values that a later filter needs, as new keyword parameters.

// maxWishes bounds the functions of one module for which that is tried.
const maxWishes = 8

// wish is a function, and values that each of its callers could pass.
type wish struct {
	function string
	// arguments gives, for each call, the code of each parameter's value.
	arguments map[callPlace]map[string]string
	names     []string
}

// callPlace finds a call in another parse of the same text.
type callPlace struct {
	file string
	span python.Span
}

// wishes lists those of a module that is read with its callers.
func (s *Script) wishes() (wishes []wish) {
	for _, stmt := range s.Doc.Module.Body {
		if f, ok := stmt.(*python.FunctionDef); ok && len(f.Decorators) == 0 && len(wishes) < maxWishes {
			if w := s.wishOf(f); len(w.names) > 0 {
				wishes = append(wishes, w)
			}
		}
	}
	return wishes
}

func (s *Script) wishOf(f *python.FunctionDef) wish {
	w, runs := wish{function: f.Name, arguments: map[callPlace]map[string]string{}}, map[python.Node]int{}
	isTaken := func(name string) bool {
		return mentionsName(f, name) || strings.Contains(s.Doc.Slice(f.Span), "@"+name) ||
			slices.ContainsFunc(f.Params, func(p *python.Param) bool { return p.Name == name })
	}
	for _, call := range s.Analysis.Calls {
		if call.Function.Node != python.Node(f) {
			continue
		}
		if call.Node == nil {
			return wish{}
		}
		values, at := filterValues(s.Analysis.Plan, call), callPlace{canonical(call.Doc.Name), call.Node.Span}
		if len(runs) == 0 {
			w.names = slices.Sorted(maps.Keys(values))
		}
		w.names = slices.DeleteFunc(w.names, func(name string) bool {
			return values[name] == "" || isTaken(name) || w.arguments[at] != nil &&
				w.arguments[at][name] != values[name]
		})
		w.arguments[at] = values
		runs[call.Node]++
	}
	for call, count := range runs {
		if s.Analysis.Runs[call] != count {
			return wish{} // it also calls something else
		}
	}
	return w
}

// filterValues finds the values that only the running script knows, with which filters test what a call has made.
// It gives the code of each at the call, by a name for it. None of them can be None.
func filterValues(plan *pipeline.Plan, call interp.CallSite) map[string]string {
	values, below := map[string]string{}, map[*pipeline.Node]bool{}
	for _, n := range plan.Nodes {
		below[n] = call.First <= n.ID && n.ID < call.End ||
			slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool {
				return below[input]
			})
		filter, ok := n.Op.(*ops.Filter)
		if !ok || !below[n] || n.ID < call.End {
			continue
		}
		filter.Mask().Each(func(part *pipeline.Expr) {
			passed := slices.ContainsFunc(call.Values(), func(v interp.Value) bool { return interp.SameValue(v, part) })
			if part.Form == pipeline.Variable && part.PyTypes.Within(pipeline.PyText|pipeline.PyInt|pipeline.PyFloat) &&
				!passed {
				if code, found := (naming.Place{Place: call.At}).PathTo(part); found {
					_, name := interp.SplitDotted(code)
					if name = strings.ToLower(name); python.IsIdentifier(name) {
						values[name] = code
					}
				}
			}
		})
	}
	return values
}

// isPushdown reports whether a change only moves a filter or prunes a reader.
func isPushdown(kind rules.Kind) bool {
	return kind == rules.LateFilter || kind == rules.ReaderFilter || kind == rules.KeySet || kind == rules.UnusedColumns
}

// addParameters first moves filters as far as they go without any, so that a signature changes only for a gain.
func (g *group) addParameters() error {
	settled := false
	for i, path := range g.paths {
		if g.outcomes[i] == nil || !g.options.Workspace.IsProjectModule(path) {
			continue
		}
		for tried := map[string]bool{}; ; {
			script, err := g.withCallers(i, g.outcomes[i].output)
			if err != nil {
				return g.fail(i, err)
			}
			wishes := slices.DeleteFunc(script.wishes(), func(w wish) bool { return tried[w.function] })
			if len(wishes) == 0 || script.Selection.Plain { // a test for None would guard the new code
				break
			}
			if !settled {
				g.options.onlyPushdown = true
				err = search.Settle(g.pass)
				g.options.onlyPushdown, settled = false, true
			} else {
				tried[wishes[0].function] = true
				err = g.grant(i, wishes[0])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *group) withCallers(i int, data []byte) (*Script, error) {
	options := g.options
	options.WithCallers = true
	return Load(g.paths[i], data, options)
}

// grant adds the parameters of a wish that a search then uses, or changes nothing.
func (g *group) grant(module int, w wish) error {
	drafts, ok := g.declared(module, w)
	if !ok {
		return nil
	}
	show := func(i int, data []byte) { g.options.Workspace.edit(canonical(g.paths[i]), data) }
	for i, draft := range drafts {
		show(i, draft)
	}
	script, round, err := g.searchWithin(module, drafts[module], w.function)
	for i := range drafts {
		show(i, g.outcomes[i].output)
	}
	if err != nil {
		return g.fail(module, err)
	}
	after := functionNamed(round.Doc, w.function)
	used := slices.DeleteFunc(slices.Clone(w.names), func(name string) bool { return !mentionsName(after, name) })
	if len(used) == 0 {
		return nil
	}
	if len(used) < len(w.names) {
		w.names = used
		return g.grant(module, w)
	}
	guard, ok := guardedChange(script.Doc, round.Doc, w.function, used, script.style.Indent)
	if !ok {
		return nil
	}
	if drafts[module], err = script.Doc.Apply([]python.Edit{guard}); err != nil {
		return g.fail(module, err)
	}
	for _, i := range slices.Sorted(maps.Keys(drafts)) {
		made := &Round{Result: &search.Result{}}
		if made.Doc, err = python.Parse(g.paths[i], drafts[i]); err != nil {
			return g.fail(i, script.fault("a file with a new parameter does not parse"))
		}
		own := g.outcomes[i]
		if drafts[i], err = made.Doc.Apply(layout.Tidy(own.last().Doc, made.Doc, own.Script.style)); err == nil {
			made.Doc, err = python.Parse(g.paths[i], drafts[i])
		}
		if err != nil {
			return g.fail(i, err)
		}
		if i == module {
			made.Result = round.Result
		}
		g.outcomes[i].parameters = append(g.outcomes[i].parameters, used...)
		g.take(i, &Outcome{Rounds: []*Round{made}, output: drafts[i]})
	}
	return nil
}

// searchWithin looks for the filters that one function of a module can make.
func (g *group) searchWithin(module int, data []byte, function string) (*Script, *Round, error) {
	script, err := g.withCallers(module, data)
	if err != nil {
		return nil, nil, err
	}
	f := functionNamed(script.Doc, function)
	first, last := script.Doc.Position(f.Start).Line, script.Doc.Position(f.End).Line
	for _, n := range script.Analysis.Plan.Nodes {
		n.Frozen = n.Frozen || n.Pos.Line < first || n.Pos.Line > last
	}
	round, err := script.OptimizeExcept(g.solver, func(kind rules.Kind, _ *pipeline.Node) bool {
		return kind == rules.UnusedColumns || !isPushdown(kind) && kind != rules.UnreadRows
	})
	return script, round, err
}

// declared gives the files with a wish's parameters and arguments, by their place in the group.
func (g *group) declared(module int, w wish) (drafts map[int][]byte, ok bool) {
	edits := map[int][]python.Edit{}
	open := func(i int) *python.Document { return g.outcomes[i].last().Doc }
	f := functionNamed(open(module), w.function)
	if edits[module], ok = withParameters(open(module), f, w.names); !ok {
		return nil, false
	}
	for at, values := range w.arguments {
		i := slices.IndexFunc(g.paths, func(path string) bool { return canonical(path) == at.file })
		if i < 0 || g.outcomes[i] == nil || f.Contains(at.span) && i == module {
			return nil, false
		}
		var arguments []string
		for _, name := range w.names {
			arguments = append(arguments, name+"="+values[name])
		}
		more, ok := withArguments(open(i), at.span, arguments)
		if edits[i] = append(edits[i], more...); !ok {
			return nil, false
		}
	}
	drafts = map[int][]byte{}
	for i := range edits {
		slices.SortStableFunc(edits[i], func(a, b python.Edit) int { return a.Span.Start - b.Span.Start })
		var err error
		if drafts[i], err = open(i).Apply(edits[i]); err != nil {
			return nil, false
		}
	}
	return drafts, true
}
