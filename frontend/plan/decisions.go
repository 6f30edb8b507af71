package plan

import (
	"magicpush/search/rules"
)

// decision is a search.Decision in terms of the ids of steps.
type decision struct {
	kind, step                string
	places, spares, invariant []string
	exact                     bool
	dropped, total            int
}

// readDecisions only checks their form: they are a record, on which nothing rests.
func readDecisions(list *value) (decisions []decision) {
	for _, v := range list.list() {
		v.only("kind", "step", "places", "spares", "exact", "invariant", "dropped", "total")
		decisions = append(decisions, decision{
			kind: v.need("kind").text(), step: v.need("step").text(), places: v.get("places").texts(), spares: v.get("spares").texts(),
			invariant: v.get("invariant").texts(), exact: v.get("exact").flag(), dropped: v.get("dropped").count(), total: v.get("total").count(),
		})
	}
	return decisions
}

func (e *encoder) decision(d *rules.Decision) decision {
	named := decision{kind: string(d.Kind), step: e.idOf(d.Node, "step"), invariant: d.Invariant, exact: d.Exact, dropped: d.Dropped, total: d.Total}
	for _, place := range d.Places {
		named.places = append(named.places, e.ids[place.ID])
	}
	for _, spared := range d.Spares {
		// A step inside a function has no id.
		if id := e.ids[spared.ID]; id != "" {
			named.spares = append(named.spares, id)
		}
	}
	return named
}

func (d decision) json() object {
	return object{{"kind", d.kind}, {"step", d.step}}.list("places", each(d.places, same)).list("spares", each(d.spares, same)).
		flag("exact", d.exact).list("invariant", each(d.invariant, same)).count("dropped", d.dropped).count("total", d.total)
}
