package cost

import (
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
)

func TestARowFunctionOutweighsItsReaderUnlessAFilterComesFirst(t *testing.T) {
	share := func(mask string) float64 {
		plan := &pipeline.Plan{}
		table := plantest.CSV(plan, "k:text s:text x:number y:number")
		if mask != "" {
			table = table.Filter(mask)
		}
		applied := table.Compute("z", "rows(lambda x, y: x + y)")
		applied.Agg("k", "v=max(z)").Write()
		return Nominal(plan).Share(applied.Step)
	}
	if all, few := share(""), share("(k == 'a') & (s == 'b')"); all < 0.8 || few > 0.3 {
		t.Errorf("the function's share is %.2f on all rows and %.2f on few", all, few)
	}
}

func TestTimeGrowsWithTheSource(t *testing.T) {
	plan := &pipeline.Plan{}
	plantest.CSV(plan, "x:number").Compute("z", "x.apply(lambda v: v + 1)").Write()
	large := Of(plan, func(*pipeline.Node) float64 { return 10 * NominalRows })
	if ratio := large.Total / Nominal(plan).Total; ratio < 9.9 || ratio > 10.1 {
		t.Errorf("ten times the rows take %.1f times as long", ratio)
	}
}
