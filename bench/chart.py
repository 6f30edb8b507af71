"""Draw each form's gain over the original: a bar for the geometric mean and a dot for each script."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from suites import OURS, gains
from workloads.measure import Figures

SUITES = {"tpch": "TPC-H-shaped queries", "pipelines": "UDF pipelines"}
METRICS = {"wall": "wall time", "cpu": "CPU time", "rss": "peak memory"}
FORMS = {OURS: "magicpush", "reference": "reference", "polars": "Polars", "duckdb": "DuckDB", "dask": "Dask"}


def draw_panel(axes: Axes, figures: Figures, metric: str) -> None:
    forms = {form: list(g.values()) for form in FORMS if (g := gains(figures, "original", form, metric))}
    for row, (form, ratios) in enumerate(forms.items()):
        middle = geometric_mean(ratios)
        axes.barh(row, middle - 1, left=1, height=0.6, color="#3b82c4" if form == OURS else "#c5cad1")
        axes.plot(ratios, [row] * len(ratios), ".", color="#222222", markersize=3)
        axes.text(1.02, row, f"{middle:.1f}×", transform=axes.get_yaxis_transform(), va="center", weight="bold")
    axes.set_yticks(range(len(forms)), [f"{FORMS[form]} ({len(ratios)})" for form, ratios in forms.items()])
    axes.invert_yaxis()
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="#222222", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def draw(out: Path, target: Path) -> None:
    saved = {title: path for suite, title in SUITES.items() if (path := out / f"{suite}.json").exists()}
    if not saved:
        sys.exit(f"{out} has no figures yet: run the part tpch or pipelines")
    figure = Figure(figsize=(10, 0.5 + 2.2 * len(saved)), layout="constrained")
    panels = figure.subplots(len(saved), len(METRICS), squeeze=False)
    for row, (title, path) in zip(panels, saved.items()):
        for axes, (metric, name) in zip(row, METRICS.items()):
            draw_panel(axes, json.loads(path.read_text()), metric)
            axes.set_title(f"{title}: {name}", fontsize=10)
            axes.tick_params(labelleft=axes is row[0])
    caption = "Original ÷ form, so higher is better. Bars: geometric mean. Dots: scripts, counted in brackets."
    figure.supxlabel(caption, fontsize=9)
    with matplotlib.rc_context({"svg.hashsalt": "magicpush"}):  # the same figures give the same file
        figure.savefig(target, metadata={"Date": None})
    print(target)
