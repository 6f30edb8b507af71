package demand

import (
	"slices"

	"magicpush/pipeline"
)

// passKeysToSet demands of the table that isin is given only the rows whose value is looked up in it. Each lookup
// then has the answer that it had, as a join keeps its matches under a key set.
func (p *Pass) passKeysToSet(n *pipeline.Node, in *Demand) {
	table := n.Inputs[0]
	member, bare := n.Op.Exprs()[0].Column()
	if !p.EditsText || n.Guarded || !bare || !p.prospects[table.ID].gain {
		return
	}
	user, key := p.onlyLookup(n, member)
	if user == nil || p.Ignored(user) {
		return
	}
	source := user.Inputs[0]
	own, other := table.Schema.Type(member), source.Schema.Type(key)
	// isin converts text for a column of times, and not the reverse.
	numbers, texts := own.Kind.Numeric() && other.Kind.Numeric(), own.Kind == pipeline.Text && other.Kind == pipeline.Text
	if !numbers && !texts {
		return
	}
	pair := &pipeline.Node{ID: n.ID, Op: n.Op, Pos: n.Pos, Inputs: []*pipeline.Node{table, source}}
	if g := p.keySet(pair, &pipeline.Pairing{How: "inner", Keys: [2][]pipeline.Name{{member}, {key}}}, 0, 0); g != nil {
		in.add(Conjunct{Mask: g, Origins: []*pipeline.Node{user}})
	}
}

// onlyLookup finds the filter that looks a column up in a set, if nothing else uses that set or its table.
func (p *Pass) onlyLookup(set *pipeline.Node, member pipeline.Name) (user *pipeline.Node, key pipeline.Name) {
	table, uses := set.Inputs[0], 0
	isSet := func(e *pipeline.Expr) bool {
		holders, _ := e.Origin.([]*pipeline.Node)
		return e.Form == pipeline.Members && e.Name == string(member) && holders != nil && holders[0].ID == table.ID
	}
	for _, n := range p.Plan.Nodes {
		if n != set && !n.Is(pipeline.NeedsNoRow) && slices.Contains(n.Inputs, table) {
			return nil, ""
		}
		pipeline.ListOf(n.Op.Exprs()...).Each(func(part *pipeline.Expr) {
			if !slices.ContainsFunc(part.Args, isSet) {
				return
			}
			uses++
			_, rowLocal := n.Op.Class(n).(pipeline.RowLocal)
			if name, ok := part.Args[0].Column(); ok && part.Is("isin") && n.Is(pipeline.Filters) && rowLocal {
				user, key = n, name
			}
		})
	}
	if uses != 1 || !key.IsText() {
		return nil, ""
	}
	return user, key
}
