"""Reading the answer out of a model's reply, with no judge model.

1. Only what the model says to the user counts (`text`).
2. An answer is a letter, or a name in any known lexicon (`terms`, `answers`).
3. What is denied, asked or supposed is no answer, and nor are an answer's reasons (`denials`, `statements`).
4. The last verdict wins, and without one, the firmest sentences must agree (`verdicts`).
5. Several answers are none.

This package needs only the standard library, so that an exported task can carry a copy. An item is a mapping
with the `FIELDS`, and a lexicon gives each token's name.
"""

import re
from collections.abc import Mapping, Sequence

from .answers import LONGEST_TEXT, OTHER, PARTS, Item, Question
from .terms import LETTERS, phrasebook
from .text import last_first, said
from .verdicts import held

__all__ = [
    "ASKS",
    "FIELDS",
    "LETTERS",
    "LONGEST_ANSWER",
    "LONGEST_TEXT",
    "Item",
    "Lexicons",
    "final_answer",
    "read",
    "score",
]

Lexicons = Sequence[Mapping[str, str]]

ASKS = (*PARTS, "count", "order")
FIELDS = ("ask", "question", "value", "options", "option_values")
LONGEST_ANSWER = 2000  # characters of `final_answer`


def score(reply: str, item: Item, lexicons: Lexicons, *, open_ended: bool = False) -> float:
    return float(read(reply, item, lexicons, open_ended=open_ended) == item["value"])


def read(reply: str, item: Item, lexicons: Lexicons, *, open_ended: bool = False) -> str | None:
    """The one value that a reply gives, or None if it gives none or several."""
    text = said(reply)
    for option, value in zip(item["options"], item["option_values"], strict=True):
        if text == option != "":
            return str(value)
    book = phrasebook(tuple(tuple(names.items()) for names in lexicons))
    question = Question(item, book, open_ended or bool(item.get("open_ended")))
    sentences = last_first(text)
    answers = held(question.gathered(sentences) if question.ask == "order" else sentences, question)
    return answers.pop() if len(answers) == 1 and OTHER not in answers else None


def final_answer(reply: str) -> str:
    """The text after the last "Answer:" or "answer is", or else all that the model says."""
    last = re.split(r"(?i)\banswer\**(?: is\b:?| ?:)", said(reply))[-1]
    return re.sub(r'[*`$"{}#;]', "", last.strip().partition("\n\n")[0][:LONGEST_ANSWER]).strip()
