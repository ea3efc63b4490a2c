"""Write gallery.md and its pictures, from an hour of play: python docs/gallery.py [FOLDER]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import mariogen
from mariogen.pipeline.build import build
from mariogen.pipeline.simulate import simulate
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.pipeline.subsets import BUNDLED
from mariogen.qa.settings import BuildSettings
from mariogen.render import contact_sheet
from mariogen.schema import FPS

KILL, JUMP = {"action": "kill"}, {"action": "jump"}
# No bundled subset uses these parts of a program, so they are shown as a settings file would define them.
OWN = {
    "NTH": {"questions": [{"ask": "target", "of": KILL, "nth": 3}], "relations": "none"},
    "BETWEEN": {"questions": [{"ask": "count", "of": JUMP}], "relations": "between"},
    "CHAIN": {
        "questions": [{"ask": "place", "of": JUMP}],
        "relations": "previous",
        "references": {"of": KILL, "relation": "next", "reference": {"action": "eat", "target": "mushroom"}},
    },
}
MOST_PICTURES = 4
DELAY = 3  # frames from an event to its picture, in which its mark opens
INTRODUCTION = """# Gallery

This page has one question of every ask and of every subset. The last three are subsets that
[a settings file](settings.md#a-new-subset) can define. Each picture is a frame just after an event that
the answer rests on, and the right option is bold. `python docs/gallery.py` writes the page.
"""


def examples(data):
    """For each subset, a question of each ask that is new, or else of any."""
    shown = set()
    for subset in [*BUNDLED, *OWN]:
        items = [item for item in data.questions(subset) if 0 < len(item.evidence) <= MOST_PICTURES]
        by_ask = {item.ask: item for item in sorted(items, key=lambda item: len(item.options))}
        for ask in sorted(by_ask.keys() - shown or [items[0].ask]):
            shown.add(ask)
            pair = by_ask[ask].pair
            yield [item for item in data.questions(subset) if item.pair == pair] if pair else [by_ask[ask]]


def picture(data, item, spans):
    frames = [min(item.begin + round(start * FPS) + DELAY, item.end - 1) for start, _ in spans]
    frames = item.keyframes or frames
    pixels = [data.frames(item.episode, frame, frame + 1)[0] for frame in frames]
    return contact_sheet(pixels, [(frame - item.begin) / FPS for frame in frames], MOST_PICTURES)


def entry(data, items, folder):
    first, spans = items[0], max((item.spans for item in items), key=len)  # a pair shows the same moments
    yield f"## {first.subset}: `{first.ask}`"
    yield f"> {first.question}"
    for number, item in enumerate(items, 1):
        name = f"gallery/{item.subset}-{item.ask}-{number}.png".lower()
        picture(data, item, spans).quantize().save(folder / name, optimize=True)
        yield f"![Frames of the clip]({name})"
        options = (f"**{option}**" if option == item.answer else option for option in item.options)
        yield " · ".join(options) or f"**{item.answer}**"
        yield item.explanation
    yield f"```json\n{first.program}\n```"


def main(folder):
    (folder / "gallery").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as path:
        simulate(Path(path), 1, Simulation(SimulationSettings(), {}))
        build(Path(path), [*BUNDLED, *OWN], BuildSettings(subsets=OWN))
        data = mariogen.load(path)
        text = "\n\n".join(part for items in examples(data) for part in entry(data, items, folder))
    (folder / "gallery.md").write_text(f"{INTRODUCTION}\n{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
