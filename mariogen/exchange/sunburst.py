"""The MarioQA paper's Figure 2: each subset's questions by type, event and answer."""

from collections.abc import Mapping
from io import BytesIO

import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

RINGS = ("type", "about", "value")
COLOURS = {"event": "#4c8fd6", "count": "#ee9b3a", "state": "#55b07a"}
OTHER_COLOUR = "#a07cc8"
HOLE, RING_WIDTH = 0.16, 0.28
SMALLEST_LABELLED = (0.02, 0.015, 0.009)  # shares of the circle, ring by ring


def sunbursts(subsets: Mapping[str, pa.Table]) -> bytes:
    """Side by side, as a PNG."""
    figure = Figure(figsize=(7 * len(subsets), 7))
    for index, (name, questions) in enumerate(subsets.items()):
        axes = figure.add_axes((index / len(subsets), 0, 1 / len(subsets), 1))
        about = pc.coalesce(questions["action"], questions["ask"])
        # Storyboards have thousands of orders, so they are shown by their number of keyframes.
        value = pc.coalesce(pc.list_value_length(questions["keyframes"]).cast("string"), questions["value"])
        table = pa.table({"type": questions["type"], "about": about, "value": value})
        for depth in range(len(RINGS)):
            _draw_ring(axes, table, depth)
        axes.text(0, 0, name, ha="center", va="center", fontsize=15, weight="bold")
        axes.set(xlim=(-1.04, 1.04), ylim=(-1.04, 1.04))
    file = BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()


def _draw_ring(axes: Axes, table: pa.Table, depth: int) -> None:
    keys = RINGS[: depth + 1]
    wedges = table.group_by(keys).aggregate([([], "count_all")]).sort_by([(key, "ascending") for key in keys])
    rows, radius = wedges.to_pylist(), HOLE + RING_WIDTH * (depth + 1)
    fades = (0.27 * depth + 0.12 * (index % 2) * bool(depth) for index in range(len(rows)))
    axes.pie(
        [row["count_all"] for row in rows],
        labels=[
            row[keys[-1]].replace("_", " ")
            if row["count_all"] / len(table) > SMALLEST_LABELLED[depth]
            else ""
            for row in rows
        ],
        colors=[
            _faded(COLOURS.get(row["type"], OTHER_COLOUR), fade)
            for row, fade in zip(rows, fades, strict=True)
        ],
        radius=radius,
        labeldistance=1 - RING_WIDTH / 2 / radius,
        rotatelabels=True,
        startangle=90,
        counterclock=False,
        wedgeprops={"width": RING_WIDTH, "edgecolor": "white", "linewidth": 0.5},
        textprops={"fontsize": 12 - 2.5 * depth, "ha": "center", "va": "center", "rotation_mode": "anchor"},
    )


def _faded(colour: str, fade: float) -> tuple[float, float, float]:
    red, green, blue = (part + (1 - part) * fade for part in to_rgb(colour))
    return red, green, blue
