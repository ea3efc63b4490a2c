"""How well a predicted stretch of time meets the evidence, by the measures of NExT-GQA."""

from collections.abc import Sequence
from typing import NamedTuple

GROUNDED = 0.5  # the IoP from which a right answer counts for Acc@GQA


class Overlap(NamedTuple):
    iou: float  # over the union
    iop: float  # over the prediction


def overlap(predicted: Sequence[float] | None, spans: Sequence[Sequence[float]]) -> Overlap:
    """Each measure takes the span that suits it best. A missing prediction scores 0."""
    if predicted is None or not spans:
        return Overlap(0.0, 0.0)
    return Overlap(*map(max, zip(*(_overlap(*predicted, *span) for span in spans), strict=True)))


def _overlap(start: float, end: float, true_start: float, true_end: float) -> Overlap:
    if start == end:
        return Overlap(0.0, float(true_start <= start <= true_end))
    shared = max(min(end, true_end) - max(start, true_start), 0.0)
    union = max(end, true_end) - min(start, true_start)
    return Overlap(shared / union, round(shared / (end - start), 9))  # or an exact half may fall short
