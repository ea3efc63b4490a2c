"""A run of events, told as a few sentences."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from random import Random

from mariogen.errors import InputError
from mariogen.qa.text.templates import Line
from mariogen.qa.text.wording import SYNONYMS, Wording, sentence
from mariogen.schema.domain import Pattern

STORYBOARD = "storyboard"  # the file of templates
SECTIONS = ("first", "later", "joined", "last")
JOINED_SHARE = 0.35  # of the clauses that could go on with the sentence before


class Synopses:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._clause, self._mentions = cache(self._say), cache(self._phrases)

    def check(self) -> None:
        for title, pattern in product(SECTIONS, self.wording.domain.patterns):
            self.wording.lines(STORYBOARD, title, True)
            for line in self.wording.templates.lines(STORYBOARD, title):
                line.prove(self.wording.phrases(pattern, 0))
                self._say(line, pattern, 0)

    def tell(self, patterns: Sequence[Pattern], random: Random, for_test: bool) -> str:
        text, section = "", "first"
        for index, pattern in enumerate(patterns):
            if index:
                section = _section_after(section, index == len(patterns) - 1, random)
            line = random.choice(self.wording.lines(STORYBOARD, section, for_test))
            clause = self._clause(line, pattern, random.randrange(SYNONYMS))
            text += f", {clause}" if section == "joined" else f". {sentence(clause)}"
        return f"{text.removeprefix('. ')}."

    def clauses(self, synopsis: str, patterns: Sequence[Pattern]) -> list[str]:
        """The synopsis in lower case, cut after each event's phrase. Empty unless it has all, in order."""
        rest, clauses = synopsis.lower(), []
        for pattern in patterns:
            ends = [rest.index(phrase) + len(phrase) for phrase in self._mentions(pattern) if phrase in rest]
            if not ends:
                return []
            clauses.append(rest[: min(ends)])
            rest = rest[min(ends) :]
        return clauses

    def _say(self, line: Line, pattern: Pattern, synonym: int) -> str:
        clause = line.render(self.wording.phrases(pattern, synonym)).rstrip(".")
        if not self.clauses(clause, [pattern]):
            raise InputError(f"{line.source}: a line of a synopsis must say `happened` or `he_happened`.")
        return clause

    def _phrases(self, pattern: Pattern) -> set[str]:
        return {
            self.wording.phrases(pattern, synonym)[name].lower()
            for synonym in range(SYNONYMS)
            for name in ("happened", "he_happened")
        }


def _section_after(section: str, is_last: bool, random: Random) -> str:
    if section != "joined" and random.random() < JOINED_SHARE:
        return "joined"
    return "last" if is_last else "later"
