"""The MarioQA paper's Figure 2: each subset's questions by type, event and answer."""

import textwrap
from collections.abc import Mapping
from io import BytesIO
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure


class Ring(NamedTuple):
    column: str
    radius: float  # of its outer edge
    width: float
    font_size: float
    letters: int  # in a line of a label
    line_share: float  # of the circle, that such a line needs


RINGS = (
    Ring("type", 0.38, 0.22, 10, 10, 0.025),
    Ring("about", 0.6, 0.22, 9.5, 10, 0.015),
    Ring("answer", 1.02, 0.42, 7.5, 22, 0.008),
)
COLOURS = {"event": "#4c8fd6", "count": "#ee9b3a", "state": "#55b07a"}
OTHER_COLOUR = "#a07cc8"


def sunbursts(subsets: Mapping[str, pa.Table]) -> bytes:
    """In rows of three, as a PNG."""
    rows, columns = -(-len(subsets) // 3), min(len(subsets), 3)
    figure = Figure(figsize=(7 * columns, 7 * rows))
    grid = figure.add_gridspec(rows, columns, left=0, right=1, bottom=0, top=1, wspace=0, hspace=0)
    for index, (name, questions) in enumerate(subsets.items()):
        axes, labels = figure.add_subplot(grid[index]), labels_of(questions)
        for depth in range(len(RINGS)):
            _draw_ring(axes, labels, depth)
        axes.text(0, 0, name, ha="center", va="center", fontsize=min(15, 90 / len(name)), weight="bold")
        axes.set(xlim=(-1.04, 1.04), ylim=(-1.04, 1.04))
    file = BytesIO()
    figure.savefig(file, format="png", dpi=140)
    return file.getvalue()


def labels_of(questions: pa.Table) -> pa.Table:
    """Each question's label in each ring. Answers are in the questions' own words."""
    # Storyboards have thousands of orders, so they are shown by their number of keyframes.
    lengths = pc.list_value_length(questions["keyframes"]).cast("string")
    return pa.table(
        {
            "type": pc.replace_substring(questions["type"], "yes_no", "yes or no"),
            "about": pc.coalesce(questions["action"], questions["ask"]),
            "answer": pc.coalesce(
                pc.binary_join_element_wise(lengths, "keyframes", " "), questions["answer"]
            ),
        }
    )


def _draw_ring(axes: Axes, table: pa.Table, depth: int) -> None:
    ring, keys = RINGS[depth], [each.column for each in RINGS[: depth + 1]]
    wedges = table.group_by(keys).aggregate([([], "count_all")]).to_pylist()
    # Shorter first, so that 9 comes before 10.
    wedges.sort(key=lambda row: [(len(row[key]) * row[key][:1].isdigit(), row[key]) for key in keys])
    fades = (0.27 * depth + 0.12 * (index % 2) * bool(depth) for index in range(len(wedges)))
    axes.pie(
        [row["count_all"] for row in wedges],
        labels=[_fitted(row[ring.column], row["count_all"] / len(table), ring) for row in wedges],
        colors=[
            _faded(COLOURS.get(row["type"], OTHER_COLOUR), fade)
            for row, fade in zip(wedges, fades, strict=True)
        ],
        radius=ring.radius,
        labeldistance=1 - ring.width / 2 / ring.radius,
        rotatelabels=True,
        startangle=90,
        counterclock=False,
        wedgeprops={"width": ring.width, "edgecolor": "white", "linewidth": 0.5},
        textprops={
            "fontsize": ring.font_size,
            "ha": "center",
            "va": "center",
            "rotation_mode": "anchor",
            "parse_math": False,  # a lexicon's dollar signs are text
        },
    )


def _fitted(label: str, share: float, ring: Ring) -> str:
    """Nothing, if the wedge is too thin."""
    lines = textwrap.wrap(label, ring.letters)
    return "\n".join(lines) if share > len(lines) * ring.line_share else ""


def _faded(colour: str, fade: float) -> tuple[float, float, float]:
    red, green, blue = (part + (1 - part) * fade for part in to_rgb(colour))
    return red, green, blue
