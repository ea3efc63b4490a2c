"""The models that `train --models` takes. A new one is a file with its head, and an entry in `MODELS`.

`--help` reads this module, so it imports nothing slow, and names each head instead of importing it.
"""

from enum import Enum, auto
from typing import NamedTuple

STEP = 4  # frames from one time step to the next


class View(Enum):
    """What a model is shown of a clip."""

    NOTHING = auto()
    STEPS = auto()  # every 4th frame
    SHUFFLED = auto()  # those, with the encoded time steps in random order
    MIDDLE = auto()  # one frame
    SIXTEEN = auto()  # frames, evenly spaced

    def frames(self, length: int) -> list[int]:
        """Which of a clip's frames."""
        if self is View.SIXTEEN:
            return [round(index * (length - 1) / 15) for index in range(16)]
        if self is View.MIDDLE:
            return [length // 2]
        return [] if self is View.NOTHING else list(range(0, length, STEP))


class Model(NamedTuple):
    head: str  # "module:Class" in this package; see `network.Network` for what it takes and gives
    colour: str  # in the report's plots
    description: str  # completes "That is the accuracy of ..."
    definition: str | None = None  # in the report's list of terms, if the description won't do
    view: View = View.STEPS
    blind: bool = False  # it lacks the video or the question, so it heads a report only if all models do
    guided: bool = False  # in the labelled protocol, it also learns from its questions' evidence
    gallery_rank: int | None = None  # the report draws the attention of a run's two lowest ranks
    control_of: str | None = None  # the model that it is defined in terms of


def _paper(head: str, colour: str, pooling: str, rank: int | None = None, view: View = View.STEPS) -> Model:
    description = f"the paper's model with {pooling}"
    return Model(f"baselines:{head}", colour, description, view=view, gallery_rank=rank)


def _blind(head: str, colour: str, sees: str, view: View) -> Model:
    return Model(f"baselines:{head}", colour, f"a model that sees only the {sees}", view=view, blind=True)


def _control(colour: str, change: str, view: View, guided: bool = False) -> Model:
    texts = f"a control for {OURS.description}", f"Control: ours {change}."
    return Model(OURS.head, colour, *texts, view, guided=guided, control_of="ours")


OURS = Model(
    "reasoner:Reasoner",
    "#d9480f",
    "mariogen's own model",
    "mariogen's own model, with spatio-temporal attention that knows time, order and counts.",
    guided=True,
    gallery_rank=0,
)
MODELS = {
    "ours": OURS,
    "V": _blind("VideoOnly", "#adb5bd", "video", View.STEPS),
    "Q": _blind("QuestionOnly", "#6c757d", "question", View.NOTHING),
    "AP": _paper("Fusing", "#1098ad", "average pooling"),
    "1-T": _paper("TemporalAttention", "#74b816", "temporal attention", rank=3),
    "2-T": _paper("TwoHopAttention", "#2b8a3e", "temporal attention, twice", rank=2),
    "ST": _paper("SpatioTemporalAttention", "#1c64d1", "spatio-temporal attention", rank=1),
    "GC": _paper("GlobalContext", "#862e9c", "global context", view=View.SIXTEEN),
    "ours-one-frame": _control("#f2b134", "on the middle frame alone", View.MIDDLE),
    "ours-shuffled": _control("#f08c6c", "on time steps in random order", View.SHUFFLED, guided=True),
    "ours-unguided": _control("#8c3510", "without the evidence loss", View.STEPS),
}
