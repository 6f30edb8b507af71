"""Measure the rewritten workloads and the tool itself. Every figure is a ratio within this one run.

  jobs, more_jobs   whole jobs as people write them, beside the originals; this is what a user should expect
  ranks             for each of those jobs, the top finding of `check` beside the slowest steps of `profile`
  tpch, pipelines   the rewrites beside the originals, the references, Polars, DuckDB and Dask
  dask              the emitted Dask programs beside the Dask ports of both suites, all on Dask's threads
  modes             time and peak memory of `magicpush run` in each mode, on TPC-H
  cap               a join and a grouping of three times the memory that `magicpush run` may use
  batch_jobs        the whole jobs in batch mode, and what ran on Dask
  beyond            a fold, a key set and rows for one column, beside the originals and Polars
  csv               a pruned read of a CSV against the whole read
  speed             time and memory of `rewrite` against `python -c "import pandas"`
  scaling           a script of 600 steps against one of 60
  check             `magicpush check` against pyflakes
  editor            how soon the diagnostics of `magicpush server` follow an edit
  public            rewrite other people's scripts under --public, without running them, and tally what blocks the rest
  chart             draw the latest saved figures of both suites

With no part named, all but `public` run. Each saves its figures as OUT/PART.json.
"""

import argparse
import json
import sys
from pathlib import Path

import pandas

import chart
import csv_reads
import editor
import public
import scale
import suites
import tool_cost

ROOT = Path(__file__).resolve().parent.parent
MODES = ["modes", "cap", "batch_jobs"]
JOBS = ["jobs", "more_jobs"]
PARTS = [
    *JOBS, "ranks", "tpch", "pipelines", "beyond", "dask", *MODES, "csv", "speed", "scaling", "check",
    "editor", "chart",
]  # fmt: skip


def absolute(text: str) -> Path:
    return Path(text).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART")
    add("--tool", type=absolute, default=ROOT / "bin/magicpush")
    add("--jobs-python", type=absolute, default=ROOT / ".env/jobs/bin/python", help="has the jobs' packages")
    add("--out", type=absolute, default=ROOT / "build/bench", help="for data, rewrites and figures")
    add("--runs", type=int, default=3, help="interleaved runs of each command; the minimum counts")
    add("--only", nargs="+", metavar="SCRIPT", help="such as q03 loans")
    forms = "reference semijoin filters_only on-polars on-polars-rounding polars duckdb dask; batch"
    add("--variants", nargs="+", metavar="NAME", help=forms)
    add("--extra", action="append", default=[], metavar="NAME=FOLDER", help="more rewrites to measure")
    add("--scale", type=float, default=0.2, help="of the generated TPC-H tables")
    add("--rows", type=int, default=300_000, help="of the generated pipeline inputs")
    add("--tpch-data", type=absolute, metavar="FOLDER", help="use these tables; the folder is only read")
    add("--pipelines-data", type=absolute, metavar="FOLDER", help="use these inputs; the folder is only read")
    add("--tree", type=absolute, default=Path(pandas.__file__).parent, help="for check (default: pandas itself)")
    add("--public", type=absolute, metavar="FOLDER", help="for public: a folder with one folder for each repository")
    add("--chart", type=absolute, default=ROOT / "docs/performance.svg", metavar="FILE")
    args = parser.parse_args()
    if unknown := set(args.parts) - {*PARTS, "public"}:
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "public" in args.parts and not args.public:
        parser.error("the part public needs --public FOLDER")
    return args


def main() -> None:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)

    def suite(name: str) -> suites.Suite:
        data = {"tpch": args.tpch_data, "pipelines": args.pipelines_data}.get(name)
        size = args.scale if name == "tpch" else args.rows
        return suites.Suite.lay_out(name, data or suites.generated(name, size, args.out), args.out, args.only)

    all_equal = True
    for part in args.parts or PARTS:
        print(f"\n== {part}", flush=True)
        saved = args.out / f"{part}.json"
        match part:
            case "jobs" | "more_jobs":
                all_equal &= suites.measure_jobs(part, args.jobs_python, args.tool, args.runs, args.only, saved)
            case "ranks":
                for jobs in JOBS:
                    suites.rank_jobs(jobs, args.jobs_python, args.tool, args.only, args.out)
            case "tpch" | "pipelines" | "beyond":
                all_equal &= suite(part).measure(args.tool, args.runs, args.variants, args.extra, saved)
            case "dask":
                all_equal &= scale.against_ports([suite("tpch"), suite("pipelines")], args.tool, args.runs, saved)
            case "modes":
                all_equal &= scale.modes(suite("tpch"), args.tool, args.runs, args.variants, saved)
            case "cap":
                all_equal &= scale.under_cap(args.tool, args.out, saved)
            case "batch_jobs":
                all_equal &= scale.jobs(args.jobs_python, args.tool, args.only, args.out)
            case "csv":
                saved.write_text(json.dumps(csv_reads.measure(args.out, args.rows, args.runs), indent=1))
            case "speed":
                saved.write_text(json.dumps(tool_cost.speed(args.tool, suite("tpch"), args.runs), indent=1))
            case "scaling":
                saved.write_text(json.dumps(tool_cost.scaling(args.tool, args.out, args.runs), indent=1))
            case "check":
                saved.write_text(json.dumps(tool_cost.check(args.tool, args.tree, args.runs), indent=1))
            case "editor":
                saved.write_text(json.dumps(editor.measure(args.tool, args.out, args.runs), indent=1))
            case "public":
                all_equal &= public.survey(args.tool, args.public, saved)
            case "chart":
                chart.draw(args.out, args.chart)
    if not all_equal:
        sys.exit("Some form failed or wrote other output: see FAILS and DIFFERS above.")


if __name__ == "__main__":
    main()
