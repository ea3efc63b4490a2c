"""What a model is shown of a question's clip: frames, the event log, or nothing."""

import base64
import io
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from PIL import Image

from mariogen import render
from mariogen.dataset import Dataset
from mariogen.evaluation.prompts import Prompts, prompts_of
from mariogen.evaluation.served.setup import FrameChooser, Setup
from mariogen.pipeline.logs import read_log
from mariogen.qa.log import Log
from mariogen.qa.ordering import parse_order
from mariogen.qa.text.wording import sentence
from mariogen.schema import FPS
from mariogen.schema.question import Question


class Frame(NamedTuple):
    number: int  # in the question's episode


class Legend(NamedTuple):
    names: tuple[tuple[str, str], ...]


Part = str | Frame | Legend


class Inputs:
    def __init__(self, data: Dataset, setup: Setup) -> None:
        self.data, self.setup = data, setup
        self._prompts, self._frames = prompts_of(data, setup.lexicon), FrameChooser(data, setup)

    def parts(self, item: Question) -> list[Part]:
        """A message, before anything is drawn. What all messages share comes first, for servers' caches."""
        prompts, setup = self._prompts[item.subset], self.setup
        parts: list[Part] = [prompts.rules] if setup.rules else []
        if setup.input == "transcript":
            parts.append(self._transcript(item, prompts))
        elif setup.input != "none":
            if setup.legend:
                parts += [prompts.section("legend"), Legend(tuple(prompts.names.items()))]
            parts += self._pictures(item, prompts)
        return [*parts, prompts.question(item, options=setup.options)]

    def content(self, item: Question) -> list[dict[str, Any]]:
        """A message as the chat API takes it."""

        def drawn(part: Part) -> dict[str, Any]:
            if isinstance(part, str):
                return {"type": "text", "text": f"{part}\n"}
            if isinstance(part, Legend):
                return _legend(part)
            frames = self.data.frames(item.episode, part.number, part.number + 1, skin=item.skin)
            return _picture(Image.fromarray(frames[0]))

        return list(map(drawn, self.parts(item)))

    def _pictures(self, item: Question, prompts: Prompts) -> Iterator[Part]:
        if item.keyframes:
            for number, frame in enumerate(item.keyframes):
                yield from (prompts.section("picture", number=number), Frame(frame))
            return
        yield prompts.section(self.setup.input, seconds=_seconds(item.end - item.begin))
        for offset in self._frames.offsets(item):
            if self.setup.input != "shuffled":
                yield f"{_seconds(offset)} s:"
            yield Frame(item.begin + offset)

    def _transcript(self, item: Question, prompts: Prompts) -> str:
        row = pc.index(self._log.episodes["episode"], item.episode).as_py()
        first, low, high, last = self._log.first_event_from(
            np.array([row, row, row, row + 1]), np.array([0, item.begin, item.end, 0])
        )

        def told(event: int) -> str:
            return sentence(prompts.section("event", **prompts.wording.event(self._log, event)))

        if item.keyframes:
            shown = sorted(zip(parse_order(item.value), item.evidence, strict=True))
            return "\n".join(
                f"{prompts.section('picture', number=number)} {told(first + event)}"
                for number, event in shown
            )
        form = self._log.words["form"][low] if low < last else self._log.after["form"][last - 1]
        opening = prompts.section(
            "transcript",
            seconds=_seconds(item.end - item.begin),
            stage=prompts.names[self._log.episodes["stage"][row].as_py()],
            form=prompts.names[self._log.domain.columns["form"][form - 1]],
        )
        frames, visible = self._log.events["frame"], self._log.events["visible"]
        lines = (f"{_seconds(frames[i] - item.begin)} s: {told(i)}" for i in range(low, high) if visible[i])
        return "\n".join([opening, *lines])

    @cached_property
    def _log(self) -> Log:
        return read_log(self.data, with_twins=True)


def _seconds(frames: int) -> str:
    return f"{frames / FPS:.2f}"


@cache
def _legend(legend: Legend) -> dict[str, Any]:
    return _picture(render.legend(dict(legend.names)))


def _picture(image: Image.Image) -> dict[str, Any]:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    url = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
