"""The quiz. A question is known by its number in a sitting, and nothing is sent that a model wouldn't get."""

import shlex
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt

from mariogen.errors import InputError
from mariogen.evaluation.sampling import as_arguments, select
from mariogen.evaluation.scoring.predictions import Prediction
from mariogen.progress import say
from mariogen.qa.ordering import order_text, parse_order
from mariogen.render.pages import labelled_pictures
from mariogen.schema import FPS, SPLITS
from mariogen.schema.question import Question
from mariogen.store.manifest import DEFAULT_SET
from mariogen.viewer.clips import Clips, Count
from mariogen.viewer.predictions import outcome_reader
from mariogen.viewer.sittings import Name, QuizSample, Sitting, Sittings

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Offer(NamedTuple):
    """The sample that the first screen proposes. Served `alone`, the quiz is always that, and blind."""

    subsets: tuple[str, ...] | None = None
    split: str = "test"
    limit: int = 50
    alone: bool = False


class Quiz:
    def __init__(self, clips: Clips, sittings: Sittings, offer: Offer) -> None:
        self.data, self.clips, self.sittings, self.alone = clips.data, clips, sittings, offer.alone
        subsets = tuple(self.data.subsets_named(offer.subsets))
        self.offered = QuizSample(subsets=subsets, split=offer.split.lower(), limit=offer.limit)
        self._items, self._outcome = lru_cache(self._draw), outcome_reader(clips)
        if self.offered.split not in SPLITS:
            raise InputError(f"Unknown split {offer.split!r}. Choose from {', '.join(SPLITS)}.")
        if self.alone:
            self._items(self.offered)
            sittings.require_writable()

    def withholds(self, key: str | None) -> bool:
        """Whether answers are kept from a browser that is in this sitting."""
        with suppress(InputError):  # nobody can go on with a damaged sitting
            if not self.alone and (sitting := self.sittings.find(key or "")) and sitting.blind:
                return self._is_current(sitting) and not self._is_finished(sitting)
        return self.alone

    def setup(self, key: str | None) -> dict[str, Any]:
        return {
            "alone": self.alone,
            "withheld": self.withholds(key),
            "fps": FPS,
            "subsets": self.data.subsets,
            "sample": self.offered.model_dump(),
            "size": len(self._items(self.offered)) if self.alone else None,
        }

    def guide(self, subsets: str) -> list[dict[str, Any]]:
        """The rules and the legend that models get: once, unless these subsets differ in their words."""
        words = (self.clips.words(subset) for subset in self.data.subsets_named(subsets))
        distinct = {(each.rules, *each.names.values()): each for each in words}.values()
        return [
            {"rules": each.rules.split("\n"), "legend": labelled_pictures(each.names)} for each in distinct
        ]

    def begin(self, name: Name, sample: QuizSample | None = None, blind: bool = True) -> dict[str, str]:
        if self.alone or not sample:
            sample = self.offered
        sample = sample.model_copy(update={"subsets": tuple(self.data.subsets_named(sample.subsets))})
        sitting = self.sittings.begin(name, sample, blind or self.alone, self._ids(sample))
        say(f"{name!r} began the sitting {sitting.key}.")
        return {"key": sitting.key}

    def sheet(self, key: str) -> dict[str, Any] | None:
        """A sitting and its progress, or None if there is no such sitting."""
        if not (sitting := self.sittings.find(key)):
            return None
        answers, is_current = self.sittings.answers(sitting), self._is_current(sitting)
        rows: list[dict[str, bool]] = [{"answered": id in answers} for id in sitting.ids]
        if is_current and self._reveals(sitting):
            for row, item in zip(rows, self._items(sitting.sample), strict=True):
                row |= {"right": self._is_right(item, answers[item.id])} if row["answered"] else {}
        return sitting.model_dump(mode="json", include={"key", "name", "began", "sample"}) | {
            "blind": not self._reveals(sitting),
            "rebuilt": not is_current,
            "rows": rows,
            "command": None if self.alone else self._command(sitting),
        }

    def all_sittings(self) -> list[dict[str, Any]]:
        """Without their answers. One that is damaged gives its fault, and hides no other."""
        found: list[dict[str, Any]] = []
        for key in self.sittings.latest_first():
            try:
                if sheet := self.sheet(key):
                    rows = sheet.pop("rows")
                    found.append(sheet | {"answered": sum(row["answered"] for row in rows), "of": len(rows)})
            except InputError as fault:
                found.append({"fault": str(fault)})
        return found

    def question(self, key: str, number: PositiveInt) -> dict[str, Any]:
        sitting, item = self._find(key, number)
        if not (answer := self.sittings.answers(sitting).get(item.id)):
            return {"clip": self.clips.concealed(item)}
        reply = {"choice": _choice_of(item, answer.reply)}
        if not self._reveals(sitting):
            return {"clip": self.clips.concealed(item), "reply": reply}
        return {"clip": self.clips.revealed(item), "reply": reply | {"right": self._is_right(item, answer)}}

    def answer(self, key: str, number: PositiveInt, choice: list[NonNegativeInt], seconds: Seconds) -> None:
        """`choice` has the index of an option, or those of the keyframes in order."""
        sitting, item = self._find(key, number)
        is_new = self.sittings.add(sitting, item.id, _value_of(item, choice), seconds)
        if is_new and self._is_finished(sitting):
            say(f"{sitting.name!r} has finished. To score the answers: {self._command(sitting)}")

    def frames(self, key: str, number: PositiveInt, first: NonNegativeInt, count: Count) -> bytes:
        _, item = self._find(key, number)
        if item.keyframes:
            raise InputError("A storyboard is asked without its clip, which would give the order away.")
        return self.clips.strip(item, first, count)

    def keyframe(self, key: str, number: PositiveInt, index: NonNegativeInt) -> bytes:
        return self.clips.keyframe(self._find(key, number)[1], index)

    def _find(self, key: str, number: int) -> tuple[Sitting, Question]:
        if not (sitting := self.sittings.find(key)):
            raise InputError("There is no such sitting.")
        if not self._is_current(sitting):
            raise InputError("The questions have been rebuilt since this sitting began, so it can't go on.")
        if number > len(sitting.ids):
            raise InputError(f"This sitting has no question {number}.")
        return sitting, self._items(sitting.sample)[number - 1]

    def _draw(self, sample: QuizSample) -> list[Question]:
        """In the order of their ids, which parts twins."""
        return sorted(select(self.data, sample.subsets, sample.split, sample.limit), key=lambda item: item.id)

    def _ids(self, sample: QuizSample) -> list[str]:
        return [item.id for item in self._items(sample)]

    def _is_current(self, sitting: Sitting) -> bool:
        is_built = set(sitting.sample.subsets) <= set(self.data.subsets)
        return is_built and sitting.ids == self._ids(sitting.sample)

    def _is_finished(self, sitting: Sitting) -> bool:
        return self.sittings.answers(sitting).keys() >= set(sitting.ids)

    def _reveals(self, sitting: Sitting) -> bool:
        return not (sitting.blind or self.alone)

    def _is_right(self, item: Question, answer: Prediction) -> bool:
        return self._outcome(item, answer) == "right"

    def _command(self, sitting: Sitting) -> str:
        sample = sitting.sample
        options = {
            "data": self.data.path.absolute(),
            "set": None if self.data.set == DEFAULT_SET else self.data.set,
            "subset": sample.subsets,
            "split": sample.split,
            "limit": sample.limit,
        }
        file = self.sittings.file(sitting.key).absolute()
        return shlex.join(["mariogen", "score", str(file), *as_arguments(options)])


def _value_of(item: Question, choice: list[int]) -> str:
    if item.keyframes and sorted(choice) == list(range(len(item.keyframes))):
        return order_text(choice)
    if len(choice) == 1 and choice[0] < len(item.option_values):
        return item.option_values[choice[0]]
    raise InputError(f"{choice} is no answer to this question.")


def _choice_of(item: Question, value: str) -> list[int]:
    if item.keyframes:
        return parse_order(value)
    return [index for index, option in enumerate(item.option_values) if option == value]
