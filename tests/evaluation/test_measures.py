"""Cases worked out on paper."""

import pytest

from mariogen.evaluation.scoring.metrics import overlap
from mariogen.evaluation.scoring.wups import wups


@pytest.mark.parametrize(
    ("predicted", "spans", "iou", "iop"),
    [
        ((1, 2), [[1, 2]], 1, 1),
        ((1, 3), [[2, 5]], 1 / 4, 1 / 2),
        ((2, 3), [[0, 4]], 1 / 4, 1),
        ((0, 6), [[1, 2], [3, 5]], 2 / 6, 2 / 6),
        ((1, 3), [[1, 2], [0, 10]], 1 / 2, 1),  # each measure has its own best span
        ((0, 1), [[1, 2]], 0, 0),
        ((1.5, 1.5), [[1, 2]], 0, 1),
        ((3, 3), [[1, 2]], 0, 0),
        (None, [[1, 2]], 0, 0),
    ],
)
def test_overlap(predicted, spans, iou, iop):
    assert overlap(predicted, spans) == pytest.approx((iou, iop))


# In WordNet 3.0, dog and cat lie two steps below carnivore, which is at depth 12: 2 × 12 / (14 + 14).
DOG_CAT = 24 / 28


@pytest.mark.parametrize(
    ("prediction", "answer", "at_0", "at_09"),
    [
        ("goomba", "goomba", 1, 1),
        ("at the Hills", "hill", 1, 1),
        ("He has shot their goomba", "shoot goomba", 1, 1),
        ("stairs", "stair", 1, 1),
        ("on goomba", "on koopa", 1, 1),  # NExT-QA keeps these three prepositions
        ("in goomba", "in koopa", 1, 1),
        ("by goomba", "by koopa", 1, 1),
        ("for goomba", "for koopa", 0, 0),
        ("power-up", "power", 0, 0),
        ("automobile", "car", 1, 1),
        ("dog", "cat", DOG_CAT, DOG_CAT / 10),
        ("dog cat", "cat", DOG_CAT, DOG_CAT / 10),  # 6/7 × 1 one way, and 1 the other
        ("dog dog", "cat", DOG_CAT**2, (DOG_CAT / 10) ** 2),
        ("goomba", "koopa", 0, 0),
        ("red goomba", "red koopa", 1, 1),  # words that WordNet lacks are skipped
        ("", "cat", 0, 0),
    ],
)
def test_wups(prediction, answer, at_0, at_09):
    assert [wups(prediction, answer, threshold) for threshold in (0, 0.9)] == pytest.approx([at_0, at_09])
    assert wups(answer, prediction, 0) == pytest.approx(at_0)
