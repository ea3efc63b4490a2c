"""Reading the answer out of a model's reply, with no judge model.

1. `text` keeps what the model says to the user, and cuts it into sentences.
2. `terms` and `question` turn a sentence into terms, each with a role, by the word lists in `english`.
3. `denials` strikes out the letters and names that it doesn't assert, by patterns of roles (`phrases`).
4. `points` finds where it gives its answer, `answers` the values given there, and `statements` how firmly.
5. `verdicts` takes the last verdict, or else the firmest sentences. Several answers are none.

A new phrase is an entry in `english.SYNONYMS` or `english.CUES`. A new ask is read by its options. For its
other answers, give it an entry in `english.ANSWERS` or, if they have several names, in `answers.READERS`.

This package needs only the standard library, so that an exported task can carry a copy. An item is a mapping
with the `FIELDS`, and a lexicon gives each token's name.
"""

import re
from collections.abc import Mapping, Sequence

from .answers import OTHER, with_options
from .english import ANSWERS
from .question import LONGEST_TEXT as LONGEST_TEXT
from .question import Item as Item
from .question import Question
from .terms import LETTERS as LETTERS
from .terms import phrasebook
from .text import last_first, said
from .verdicts import held

Lexicons = Sequence[Mapping[str, str]]

ASKS = tuple(ANSWERS)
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
    book = with_options(phrasebook(*[(tuple(names), tuple(names.values())) for names in lexicons]), item)
    answers = held(last_first(text), Question(item, book, open_ended or bool(item.get("open_ended"))))
    return answers.pop() if len(answers) == 1 and OTHER not in answers else None


def final_answer(reply: str) -> str:
    """The text after the last "Answer:" or "answer is", or else all that the model says."""
    last = re.split(r"(?i)\banswer\**(?: is\b:?| ?:)", said(reply))[-1]
    return re.sub(r'[*`$"{}#;]', "", last.strip().partition("\n\n")[0][:LONGEST_ANSWER]).strip()
