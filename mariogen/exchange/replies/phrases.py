"""A run of terms, with its shape: a symbol for each term's role, so that grammar is a pattern over symbols.

Beside the cues of `english.CUES`, the symbols are:

    L  an option's letter            N  a name or number that could be part of the answer
    d  either of those, denied       k  a name or number that couldn't
    q  a word of the question        w  any other word
    0  a "no", until `denials.settled` finds what it does

"It isn't a plant, so the answer is B" has the shape "fvnN,>=L", and with its denial settled "fvnd,>=L".
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

BREAKS = ",:()b>tc=?"  # each starts a clause
CLAUSE = rf"[{BREAKS}]*[^{BREAKS}]+"
BARE = re.compile(r"[NLfv&omy,:()b>c=]*")
DIRECT = re.compile(r"[NLfv&omy,:()b>c=qt]*")

_compiled = cache(re.compile)  # quicker than the cache inside `re`


@dataclass(slots=True)
class Phrase:
    tokens: list[str]
    shape: str

    @classmethod
    def joined(cls, phrases: Iterable["Phrase"]) -> "Phrase":
        tokens, shapes = [], []
        for part in phrases:
            tokens += part.tokens
            shapes.append(part.shape)
        return cls(tokens, "".join(shapes))

    def __getitem__(self, part: slice) -> "Phrase":
        return Phrase(self.tokens[part], self.shape[part])

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self.shape) is not None

    def find(self, pattern: str) -> list["Phrase"]:
        return [self[match.start() : match.end()] for match in _compiled(pattern).finditer(self.shape)]

    def without(self, pattern: str) -> "Phrase":
        cuts = [
            0,
            *(place for match in _compiled(pattern).finditer(self.shape) for place in match.span()),
            None,
        ]
        return Phrase.joined(self[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))

    def of_role(self, roles: str) -> list[str]:
        return [token for token, role in zip(self.tokens, self.shape, strict=True) if role in roles]

    @property
    def clauses(self) -> list["Phrase"]:
        return self.find(CLAUSE)

    @property
    def names_an_answer(self) -> bool:
        return "N" in self.shape or "L" in self.shape

    @property
    def is_filler(self) -> bool:
        return not self.shape.strip("fv,:>c=")

    @property
    def is_bare(self) -> bool:
        """It has nothing but answers, as in "I think it's B"."""
        return BARE.fullmatch(self.shape) is not None

    @property
    def is_direct(self) -> bool:
        """It has nothing but answers and the question's own words."""
        return DIRECT.fullmatch(self.shape) is not None
