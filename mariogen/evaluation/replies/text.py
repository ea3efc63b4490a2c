"""From a model's raw output to the sentences that it says to the user."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

# A tag that opens reasoning, closes it, or starts the model's turn.
_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|scratchpad|reflection)"
TAG = re.compile(
    rf"[<\[◁](?i:(?P<opens>{_THOUGHT}[>\]▷]|\|(?:begin_of|start)_{_THOUGHT}\|>"
    r"|\|channel\|?>(?:analysis|commentary|thought))"
    rf"|/{_THOUGHT}[>\]▷]|\|end_(?:of_)?{_THOUGHT}\|>|\|channel\|>final|channel\|>"
    r"|(?:\|(?:im_start|start|start_header_id)\||start_of_turn)>(?:assistant|model)|\|assistant\|>|/INST\])"
)
# What is left of a turn's start, or of a channel's, when a server skips special tokens.
UNTAGGED_TURN = re.compile(r"(?im)\bassistant(?::|final)|^assistant$")
UNTAGGED_REASONING = re.compile("analysis(?=[A-Z])")
SIGNS = {"\u2019": "'", "\u2018": "'", "\u2212": "-", "\u3002": ". ", "\u3001": ","}
# Those, and Chinese, Japanese and Korean letters, which become words of their own.
FOREIGN = re.compile(rf"[{''.join(SIGNS)}\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
# A sign that a text must have for the pattern to be tried, the pattern, and what replaces it.
MARKUP = [
    ("\\", r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]*)\}", r" \1 "),  # \text{B}
    ("\\", r"\\(?:(?:[Rr]ight|long)\w{0,5}arrow|to|implies)\b", "→"),
    ("\\", r"\\n(?![a-z])", "\n"),  # as JSON writes it
    ("\\", r"\\(?:[()\[\],; !]|q?quad|displaystyle)", " "),
    ("\\", r"\\(?:boxed|fbox) ?\{([^{}]*)\}", r" Answer: \1 ; "),
    ("[", r"\[(/?ANSWER)\]", r"<\1>"),
    ("<", r"<(?:\|begin_of_box\||(?i:(?:final_?)?answer))>\s*([^<\n]*)", r" Answer: \1 ; "),
    ("<", r"<(\w+)>(?=[^<]*</\1>)", " "),  # "<b>" is markup where it is closed, and else a letter
    ("<", r"<(?:\|[^<>]{1,40}|\w+\||/[\w:]+|s|[be]os|pad|unk|br ?/?|(?:start|end)_of_\w+)>", " "),
    ("<", r"<(\w+)>", r"\1"),  # "<3>"
    ("~", "~~[^~]*~~", ""),  # struck out
    ("{", r"""[{,]\s{0,20}["'](\w[\w ]{0,30})["'] ?:\s*""", r"\n\1: "),  # a field of a JSON object
]
# "- ", "| ", "2. " or "Step 2: "
BULLET = re.compile(r"(?i)[-*+•] +|\||[*(]{0,2}(?:\d\d?[.)]|(?!answer|total)[a-z]+ #?\d\d?\**:(?!\d))\** +")
LABEL = re.compile(r"[*(]{0,3}(?:[Oo]ption )?([A-E])\*{0,2}[.):]{1,2}\*{0,2} *(?=[^\s*.])")  # "B. goomba"
HEADING = re.compile(r"(?i)[*_]*(?:final |correct )?answer[*_]*")
STOP = re.compile(r"""([.!?])(?<!\b[ei]\.[ge]\.)[*"')]{0,3} +""")


class Sentence(NamedTuple):
    text: str
    line: int
    is_item: bool = False  # of a list or a table
    is_first: bool = False


def said(reply: str) -> str:
    """The last turn, without reasoning, special tokens and markup. A box becomes "Answer:"."""
    text = _without_reasoning(reply)
    if "assistant" in text.lower():
        text = next((turn for turn in reversed(UNTAGGED_TURN.split(text)) if turn.strip()), "")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = FOREIGN.sub(lambda sign: SIGNS.get(sign[0], f" {sign[0]} "), text)
    for sign, pattern, plain in MARKUP:
        text = re.sub(pattern, plain, text) if sign in text else text
    return "" if UNTAGGED_REASONING.match(text) else text.strip()


def _without_reasoning(text: str) -> str:
    """Reasoning may lack its start, which was in the prompt, or its end, where it was cut off."""
    kept, start, inside = list[str](), 0, False
    for tag in TAG.finditer(text):
        if not inside:
            kept.append(text[start : tag.start()])
        if not (tag["opens"] or inside):
            kept.clear()
        start, inside = tag.end(), bool(tag["opens"])
    return "\n".join([*kept, "" if inside else text[start:]])


def split(text: str) -> list[str]:
    return STOP.sub(lambda stop: stop[1] + "\n", text).split("\n")


def last_first(text: str) -> Iterator[Sentence]:
    """The sentences from the end, since most replies need no more than their last."""
    lines = [line for raw in text.splitlines() if (line := raw.removeprefix("> ").strip(" \t#`"))]
    options = _listed_options(lines) if len(lines) > 1 else set()
    for number, line in reversed(list(enumerate(lines))):
        bullet = None if len(lines) == 1 and line[0].isdigit() else BULLET.match(line)  # "3. He jumps early"
        line = line[bullet.end() :] if bullet else line
        if label := LABEL.match(line):
            line = f"({label[1]}): {line[label.end() :]}"
        for place, each in reversed(list(enumerate(split("Answer:" if HEADING.fullmatch(line) else line)))):
            yield Sentence(each, number, bool(bullet) or number in options, number == place == 0)


def _listed_options(lines: list[str]) -> set[int]:
    """The lines that go through the options in their order, with no heading between them."""
    labels = [
        (number, label[1] if label else "")
        for number, line in enumerate(lines)
        if (label := LABEL.match(line)) or line.endswith((":", ":**"))
    ]
    return {number for (i, a), (j, b) in pairwise(labels) if "" < a < b for number in (i, j)}
