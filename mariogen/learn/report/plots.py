"""The report's plots. Each panel is an SVG of its own, so that a narrow page can stack them."""

import io
import statistics
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mariogen.learn.models.registry import MODELS
from mariogen.learn.report.tables import Result, by_model_and_case, gains, mean_and_interval
from mariogen.learn.settings import SUBSETS

INK = "#1f2430"


def accuracy_plot(results: Sequence[Result]) -> dict[str, str]:
    panels = _panels([f"tested on {subset}" for subset in SUBSETS], "accuracy, %")
    groups = by_model_and_case(results)
    cases = sorted({case for _, case in groups})
    for panel, subset in zip(panels, SUBSETS, strict=True):
        bars = {
            (model, f"case {case}"): [seed["accuracy"][subset] for seed in seeds]
            for (model, case), seeds in groups.items()
        }
        _grouped_bars(panel, bars, [f"case {case}" for case in cases])
        panel.set_ylim(0, 100)
    return _finished(panels)


def gains_plot(results: Sequence[Result]) -> dict[str, str]:
    panels = _panels([f"tested on {subset}" for subset in SUBSETS], "gain, percentage points")
    gained = gains(results)
    for panel, subset in zip(panels, SUBSETS, strict=True):
        bars = {key: gain[subset] for key, gain in gained.items()}
        _grouped_bars(panel, bars, list(dict.fromkeys(added for _, added in gained)))
        panel.axhline(0, color=INK, linewidth=0.8)
    return _finished(panels)


def curves_plot(results: Sequence[Result]) -> dict[str, str]:
    cases = sorted({result["case"] for result in results})
    panels = _panels([f"case {case}" for case in cases], "validation accuracy, %")
    for result in results:
        panel, model = panels[cases.index(result["case"])], result["model"]
        steps, accuracy = ([check[key] for check in result["curve"]] for key in ("step", "validation"))
        panel.plot(steps, accuracy, ".-", color=MODELS[model].colour)
    for panel in panels:
        panel.set(xlabel="training step", xlim=(0, 1.05 * panel.dataLim.x1), ylim=(0, 100))
    return _finished(panels)


def _panels(titles: Sequence[str], unit: str) -> list[Axes]:
    panels = [Figure(figsize=(3.7, 3)).add_axes((0.17, 0.15, 0.8, 0.74)) for _ in titles]
    for panel, title in zip(panels, titles, strict=True):
        panel.set_title(title, fontsize=11, color=INK)
        panel.set_ylabel(unit, color=INK)
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.tick_params(length=0, colors=INK)
        panel.grid(axis="y", color="#e5e7eb")
        panel.set_axisbelow(True)
    return panels


def _grouped_bars(panel: Axes, bars: dict[tuple[str, str], list[float]], groups: list[str]) -> None:
    models = list(dict.fromkeys(model for model, _ in bars))
    width = 0.8 / len(models)
    for place, model in enumerate(models):
        seeds = [bars[model, group] for group in groups]
        x = np.arange(len(groups)) + (place + 0.5) * width - 0.4
        intervals = [mean_and_interval(values)[1] or np.nan for values in seeds]
        heights = list(map(statistics.fmean, seeds))
        panel.bar(x, heights, 0.9 * width, yerr=intervals, color=MODELS[model].colour)
    panel.set_xticks(range(len(groups)), groups)


def _finished(panels: Sequence[Axes]) -> dict[str, str]:
    """By title, and all on one scale."""
    lows, highs = zip(*(panel.get_ylim() for panel in panels), strict=True)
    for panel in panels:
        panel.set_ylim(min(lows), max(highs))
    return {panel.get_title(): _svg(panel) for panel in panels}


def _svg(panel: Axes) -> str:
    figure, text = panel.figure, io.StringIO()
    assert isinstance(figure, Figure)
    with rc_context({"svg.hashsalt": "mariogen"}):
        figure.savefig(text, format="svg", metadata={"Date": None}, transparent=True)
    return text.getvalue()
