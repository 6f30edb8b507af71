"""A matplotlib backend that draws with Agg, and records a figure where another would show it."""

from __future__ import annotations

import hashlib
import io
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg

from . import report

FigureCanvas = FigureCanvasAgg


def show(*_: Any, **__: Any) -> None:
    for manager in sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num):
        pixels = io.BytesIO()
        manager.canvas.figure.savefig(pixels, format="raw")
        report.append("figures.json", hashlib.sha256(pixels.getvalue()).hexdigest())
    Gcf.destroy_all()
