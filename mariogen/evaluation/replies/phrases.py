"""A run of terms, each with a role, and patterns over those roles.

"It isn't a plant, so the answer is B" has the roles `filler verb denial name comma so mark letter`.
A pattern is a regular expression with roles in place of characters, such as `denial [filler verb]* name`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from .english import CUES

ROLES = (
    "letter",  # of an option
    "name",  # or a number, that could be part of the answer
    "denied",  # a letter or a name that the sentence doesn't assert
    "no",  # until `denials.settled` finds what it does
    "asked",  # a word of the question
    *CUES,  # the last of which, "word", is also the role of any unknown word
)
GROUPS = {
    "answer": "letter name",
    "content": "word asked denied",
    "negative": "denial wrong refusal if query",
    "break": "comma because open close but so when correction mark query",  # each starts a clause
}
# A role is stored as one character, so that `re` can match the patterns.
_CODES = {role: chr(ord("A") + number) for number, role in enumerate(ROLES)}
_CODES |= {group: "".join(_CODES[role] for role in roles.split()) for group, roles in GROUPS.items()}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    bracketed = re.sub(r"(\[.*?\])|([a-z]+)", lambda part: part[1] or f"[{part[2]}]", pattern)
    return re.compile("".join(re.sub("[a-z]+", lambda role: _CODES[role[0]], bracketed).split()))


@dataclass(slots=True)
class Phrase:
    tokens: list[str]
    _codes: str

    @classmethod
    def of(cls, tokens: list[str], roles: Iterable[str]) -> "Phrase":
        return cls(tokens, "".join([_CODES[role] for role in roles]))

    @classmethod
    def joined(cls, parts: list["Phrase"]) -> "Phrase":
        return cls([token for part in parts for token in part.tokens], "".join(part._codes for part in parts))

    def __getitem__(self, part: slice) -> "Phrase":
        return Phrase(self.tokens[part], self._codes[part])

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self._codes) is not None

    def find(self, pattern: str) -> list["Phrase"]:
        return [self[match.start() : match.end()] for match in _compiled(pattern).finditer(self._codes)]

    def tails(self, pattern: str) -> list["Phrase"]:
        """From each match to the end."""
        return [self[match.start() :] for match in _compiled(pattern).finditer(self._codes)]

    def tokens_of(self, role: str) -> list[str]:
        codes = _CODES[role]
        return [self.tokens[index] for index, code in enumerate(self._codes) if code in codes]

    def recast(self, old: str, new: str, within: str = ".+") -> "Phrase":
        """Within each match of the pattern, the terms of the old role take the new one."""
        codes = _compiled(within).sub(lambda match: _compiled(old).sub(_CODES[new], match[0]), self._codes)
        return Phrase(self.tokens, codes)
