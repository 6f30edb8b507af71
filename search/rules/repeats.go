package rules

import (
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
)

// The kinds of work that a loop repeats.
const (
	FilterPerKey     Kind = "filter-per-key"
	LookupPerRow     Kind = "lookup-per-row"
	ConcatInLoop     Kind = "concat-in-loop"
	WorkbookReopened Kind = "workbook-reopened"
)

var filterPerKey = doOnce(ops.KeyFilters, &Info{
	Kind: FilterPerKey, Short: "A loop scans a table for each key",
	Full:    "Each turn compares a whole column with one key. An index of that column finds the same rows.",
	Summary: [3]string{"indexed", "table", " that a loop filters by key"},
	Finding: always("this filter scans the whole table for each key"),
	Outcome: always("now finds its rows through an index"),
})

var lookupPerRow = doOnce(ops.LookUps, &Info{
	Kind: LookupPerRow, Short: "A second table is scanned for each row",
	Full:    "Each row compares a whole column of another table with its key. An index finds the same rows.",
	Summary: [3]string{"indexed", "look-up table", ""},
	Finding: always("this look-up scans the whole table for each row"),
	Outcome: always("now finds its rows through an index"),
})

var concatInLoop = doOnce(ops.Concats, &Info{
	Kind: ConcatInLoop, Short: "A loop copies a growing table in each turn",
	Full:    "Each concat copies all the rows so far. The parts can be gathered in a list, and joined after the loop.",
	Summary: [3]string{"moved", "concat", " out of a loop"},
	Finding: always("this concat copies all the rows so far in each turn"),
	Outcome: always("now done after the loop"),
})

var workbookReopened = doOnce(ops.Openings, &Info{
	Kind: WorkbookReopened, Short: "One workbook is opened many times",
	Full:    "Each read_excel of a path unpacks the workbook again. Several reads can share one ExcelFile.",
	Summary: [3]string{"shared", "workbook", " among reads"},
	Finding: always("this workbook is opened again for each read"),
	Outcome: always("now opened once"),
})

// concatLines is about the length of the helper that joins the parts.
const concatLines = 19

// doOnce is the rule for one kind of repeated work. The front end has proved what the source must not do meanwhile,
// and the steps of that source give the same results, so nothing is disturbed.
func doOnce(work ops.Work, info *Info) Rule {
	return Rule{Reports: []*Info{info}, Propose: func(a *Analysis) {
		for _, n := range a.Plan.Nodes {
			switch repeat, ok := n.Op.(*ops.Repeat); {
			case !ok || repeat.Work != work:
			case repeat.Why != "":
				a.Advise(info.Kind, n, repeat.Why)
			case work == ops.Concats && !paysForHelper(cost.ShareOfRepeats(a.Plan, work), concatLines):
			default:
				a.Offer(Change{
					Decisions: []*Decision{{Kind: info.Kind, Node: n, Spares: []*pipeline.Node{n}}},
					Replace:   []Replacement{{n, &ops.Once{Work: work}}},
				})
			}
		}
	}}
}
