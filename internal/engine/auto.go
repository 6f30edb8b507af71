package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/cost"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Demand is a guess at what a run needs, from the footers and sizes of its files.
type Demand struct {
	// Bytes is the memory of the columns that are loaded after the rewrite. No filter is trusted to drop a row.
	Bytes int64
	// Unsized counts the sources that are no files here, such as queries.
	Unsized int
	// FunctionSeconds is the time that Python functions without effects take.
	FunctionSeconds float64
}

const (
	// workingCopies is pandas' peak beside what it loads.
	workingCopies = 3
	// The bytes of a cell, and of a row whose columns are not known.
	numberCell, textCell, unknownRow = 8, 32, 200
	// A local cluster pays from this much time in Python functions, on this many cores.
	clusterSeconds = 60
	clusterCores   = 4
)

// expansions gives the memory for each byte of a data file.
var expansions = map[string]int64{
	".csv": 2, ".tsv": 2, ".txt": 2, ".json": 2, ".jsonl": 2, ".pkl": 1, ".feather": 3, ".parquet": 5, ".xlsx": 5,
	".gz": 8, ".bz2": 8, ".xz": 8, ".zip": 8, ".zst": 8,
}

// Choose picks the mode of a run, and says why.
func Choose(need Demand, m Machine, scheduler string) (mode Mode, why string) {
	if scheduler != "" {
		return Distributed, "--scheduler names a cluster"
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	peak := pythonBytes + workingCopies*need.Bytes
	why = fmt.Sprintf("it loads about %s after optimizing, pandas may need %s, and %s of memory is free",
		size(need.Bytes), size(peak), size(m.Free))
	if need.Unsized > 0 {
		why += fmt.Sprintf(" (not counting %s of unknown size)", rules.Count(need.Unsized, "source"))
	}
	switch {
	case peak > m.Free:
		return Batch, why
	case need.FunctionSeconds >= clusterSeconds && m.Cores >= clusterCores && 2*peak+int64(m.Cores)*pythonBytes < m.Free:
		return Distributed, fmt.Sprintf("its Python functions take about %.0f s, which %d cores can share; %s",
			need.FunctionSeconds, m.Cores, why)
	}
	return Central, why
}

// Demand measures the files that the optimized source reads, and those among the script's arguments.
func (s *Source) Demand(arguments []string, solver *smt.Solver) (need Demand, err error) {
	plans, err := s.optimizedPlans(solver)
	if err != nil {
		return need, err
	}
	var counted []string
	for _, plan := range plans {
		for _, n := range plan.Nodes {
			if !cost.Loads(n) {
				continue
			}
			bytes := int64(plan.rowsOf(n) * rowBytes(n))
			if read, ok := n.Op.(*ops.Read); ok {
				counted, bytes = append(counted, read.Path), cmp.Or(bytes, bytesOfFiles(read.Path))
			}
			if need.Bytes += bytes; bytes == 0 {
				need.Unsized++
			}
		}
		forecast := cost.NewForecast(plan.Plan, plan.rowsOf)
		for _, n := range plan.Nodes {
			if len(n.Funcs()) > 0 && n.Pure() {
				need.FunctionSeconds += forecast.Seconds(n)
			}
		}
	}
	// A path that only the running script knows most often comes from its arguments.
	for _, argument := range arguments {
		if path := argument[strings.Index(argument, "=")+1:]; !slices.Contains(counted, path) {
			if bytes := bytesOfFiles(path); bytes > 0 {
				need.Bytes, need.Unsized = need.Bytes+bytes, max(need.Unsized-1, 0)
			}
		}
	}
	return need, nil
}

// sizedPlan is a plan, and the rows that each of its readers finds, or 0.
type sizedPlan struct {
	*pipeline.Plan
	rowsOf func(reader *pipeline.Node) float64
}

// optimizedPlans gives the script's plan and, if that reads nothing, those of the other files that it runs.
func (s *Source) optimizedPlans(solver *smt.Solver) (plans []sizedPlan, err error) {
	if s.Script == nil {
		result, err := search.Optimize(s.plan, solver, s.options)
		if err != nil {
			return nil, err
		}
		return []sizedPlan{{result.Plan, rowsInFile}}, nil
	}
	outcomes, err := s.rewrites(solver)
	for _, outcome := range outcomes {
		script, err := outcome.Reload()
		if err != nil {
			return nil, err
		}
		plans = append(plans, sizedPlan{script.Analysis.Plan, script.RowsOf})
		if slices.ContainsFunc(plans[0].Nodes, cost.Loads) {
			break
		}
	}
	return plans, err
}

func rowsInFile(n *pipeline.Node) float64 {
	if read, ok := n.Op.(*ops.Read); ok && read.Scan != nil {
		return float64(read.Scan.Rows)
	} else if ok {
		format := catalog.Format(strings.TrimPrefix(read.Function, "read_"))
		if table, err := catalog.Describe(catalog.Source{Format: format, Path: read.Path}); err == nil {
			return float64(table.Rows)
		}
	}
	return 0
}

// rowBytes is the memory of one row that a reader loads.
func rowBytes(n *pipeline.Node) (bytes float64) {
	read, ok := n.Op.(*ops.Read)
	if !ok || n.Schema.Open && !read.Glimpsed {
		return unknownRow
	}
	for _, column := range n.Schema.Columns {
		switch kind := column.Type.Kind; {
		case slices.Contains(read.Skipped, column.Name):
			bytes++
		case kind.Numeric() || kind == pipeline.Bool || kind == pipeline.Time || kind == pipeline.Duration:
			bytes += numberCell
		default:
			bytes += textCell
		}
	}
	return bytes
}

// bytesOfFiles guesses the memory of all the data in the files or folders that match a pattern.
func bytesOfFiles(pattern string) (bytes int64) {
	roots, _ := filepath.Glob(pattern) // a text that is no pattern names no file
	for _, root := range roots {
		root, _ = filepath.EvalSymlinks(root)
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				bytes += info.Size() * expansions[strings.ToLower(filepath.Ext(path))]
			}
			return nil
		})
	}
	return bytes
}
