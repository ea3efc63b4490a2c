"""From a model's raw output to the sentences that it says to the user."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

# These two start with a plain character, which lets a long text be searched quickly.
_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|scratchpad|reflection)"
TAG = re.compile(
    rf"[<\[◁](?i:(?P<opens>{_THOUGHT}[>\]▷]|\|(?:begin_of|start)_{_THOUGHT}\|>"
    r"|\|channel\|?>(?:analysis|commentary|thought))"
    rf"|/{_THOUGHT}[>\]▷]|\|end_(?:of_)?{_THOUGHT}\|>|\|channel\|>final|channel\|>"
    r"|(?P<turn>(?:\|(?:im_start|start|start_header_id)\||start_of_turn)>(?:assistant|model)"
    r"|\|assistant\|>|/INST\]))"
)
BOX = re.compile(
    r"[\\<\[](?:(?:boxed|fbox) ?\{([^{}]*)\}|\|begin_of_box\|>([^<]*)"
    r"|(?i:(?:final_?)?answer)[>\]]\s*([^<\n]*))"
)
# What is left of a turn's start, or of a channel's, when special tokens are skipped.
UNTAGGED_TURN = re.compile(r"(?im)\bassistant(?::|final)|^assistant$")
UNTAGGED_REASONING = re.compile("analysis(?=[A-Z])")
SPECIAL_TOKEN = re.compile(
    r"<(?:\|[^<>]{1,40}|\w+\||/[\w:]+|s|[be]os|pad|unk|br ?/?|(?:start|end)_of_\w+)>|\[/[A-Z_]+\]"
)
LATEX = [
    (re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]*)\}"), r" \1 "),
    (re.compile(r"\\(?:(?:[Rr]ight|long)\w{0,5}arrow|to|implies)\b"), "→"),
    (re.compile(r"\\n(?![a-z])"), "\n"),  # as JSON writes it
    (re.compile(r"\\(?:[()\[\],; !]|q?quad|displaystyle)"), " "),
]
STRUCK_OUT = re.compile("~~[^~]*~~")
FIELD = re.compile(r"""[{,]\s{0,20}["'](\w[\w ]{0,30})["'] ?:\s*""")  # of a JSON object
SIGNS = {"\u2019": "'", "\u2018": "'", "\u2212": "-", "\u3002": ". ", "\u3001": ","}
# Those, and Chinese, Japanese and Korean letters, which become words of their own.
FOREIGN = re.compile(rf"[{''.join(SIGNS)}\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")

BULLET = re.compile(
    r"(?i)[-*+•] +|\||[*(]{0,2}(?:\d\d?[.)]|(?!answer|total)[a-z]+ #?\d\d?\**:(?!\d))\** +(?=\S)"
)
LABEL = re.compile(r"[*(]{0,3}(?:[Oo]ption )?([A-E])\*{0,2}[.):]{1,2}\*{0,2} *(?=[^\s*.])")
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
    if UNTAGGED_REASONING.match(text):
        return ""
    if not text.isascii():
        text = FOREIGN.sub(
            lambda sign: SIGNS.get(sign[0], f" {sign[0]} "), unicodedata.normalize("NFKC", text)
        )
    if "\\" in text:
        for pattern, plain in LATEX:
            text = pattern.sub(plain, text)
    text = BOX.sub(lambda box: f" Answer: {box[box.lastindex or 0]} ; ", text)
    if "<" in text or "[" in text:
        closed = set(re.findall(r"</(\w+)>", text))  # any other tag may be an answer, as in "<B>"
        text = re.sub(
            r"<(\w+)>", lambda tag: " " if tag[1] in closed else tag[1], SPECIAL_TOKEN.sub(" ", text)
        )
    text = STRUCK_OUT.sub("", text)
    if text.startswith("Q:"):
        text = text.replace("\nA:", "\nAnswer:")
    return (FIELD.sub(r"\n\1: ", text) if "{" in text else text).strip()


def _without_reasoning(text: str) -> str:
    """Reasoning may lack its start, which was in the prompt, or its end, where it was cut off."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in TAG.finditer(text):
        if not inside:
            kept.append(text[start : tag.start()])
        if not (tag["opens"] or inside):
            kept.clear()
        start, inside = tag.end(), bool(tag["opens"])
    return "\n".join([*kept, "" if inside else text[start:]])


def split(text: str) -> list[str]:
    return STOP.sub("\\1\n", text).split("\n")


def last_first(text: str) -> Iterator[Sentence]:
    """The sentences from the end, since most replies need no more than their last."""
    lines = [line for raw in text.splitlines() if (line := raw.removeprefix("> ").strip(" \t#`"))]
    options = _listed_options(lines) if len(lines) > 1 else set()
    for number in reversed(range(len(lines))):
        line = lines[number]
        bullet = BULLET.match(line)
        if bullet and number == 0 and _opens_with_a_count(lines):
            bullet = None
        line = line[bullet.end() :] if bullet else line
        if label := LABEL.match(line):
            line = f"({label[1]}): {line[label.end() :]}"
        elif HEADING.fullmatch(line):
            line = "Answer:"
        for place, each in reversed(list(enumerate(split(line)))):
            yield Sentence(each, number, bool(bullet) or number in options, number == place == 0)


def _opens_with_a_count(lines: list[str]) -> bool:
    """As "3. He jumps early" does, though it looks like a numbered list."""
    first, *others = (line.lstrip("*(")[:1] for line in lines)
    return first.isdigit() and not (first == "1" and "2" in others)


def _listed_options(lines: list[str]) -> set[int]:
    """The lines that go through the options in their order, under one heading."""
    labels = [
        (number, label[1] if label else "")
        for number, line in enumerate(lines)
        if (label := LABEL.match(line)) or line.endswith((":", ":**"))
    ]
    return {number for (i, a), (j, b) in pairwise(labels) if "" < a < b for number in (i, j)}
