"""Programs as English."""

import hashlib
import re
from functools import cache
from itertools import product
from typing import Any

from mariogen.errors import InputError
from mariogen.qa.catalogue import TEMPORAL, TIMELESS
from mariogen.qa.lexicon import Name
from mariogen.qa.program import NEAREST, STATE_ASKS, Ask, Pattern, Program, Relation
from mariogen.qa.settings import BuildSettings
from mariogen.qa.templates import SHARED, Line, Templates
from mariogen.vocabulary import Action, Kind

CLAUSES = {
    Relation.BEFORE: "before",
    Relation.PREVIOUS: "before",
    Relation.AFTER: "after",
    Relation.NEXT: "after",
    Relation.WHEN: "when",
}
ORDINALS = {Relation.PREVIOUS: "last", Relation.NEXT: "first"}
UNNAMED = {Action.KILL: "enemy", Action.HIT: "block", Action.EAT: "item"}
CLASS_NAMES = {Kind.ENEMY: "enemy", Kind.ITEM: "power_up"}
SYNONYMS = 12  # choices among a phrase's lines; any number of lines up to four divides it


class Wording:
    def __init__(self, settings: BuildSettings) -> None:
        self.templates = Templates(settings.templates)
        self.lexicon = self.templates.lexicon(settings.lexicon)
        self._held_share = settings.hold_outs.wordings
        self._meanings: dict[str, tuple[Program, Line]] = {}
        self._render, self._lines, self._clauses = cache(self._say), cache(self._usable), cache(self._clause)
        self.phrases = cache(self._phrases)

    def question(self, program: Program, choice: int, *, for_test: bool = False) -> str:
        """One of a program's wordings, picked by any whole number."""
        rest, synonym = divmod(choice, SYNONYMS)
        lines = self._lines(*_section(program), for_test)
        return self._render(program, lines[rest % len(lines)], synonym)

    def check(self) -> None:
        """Try every line on every subject, with every relation, and every phrase on every reference."""
        jump, used = Pattern(Action.JUMP), set()
        programs = [
            *TIMELESS.subjects,
            *(Program(Ask.FORM, None, Relation.WHEN, r) for r in TEMPORAL.references),
        ]
        for subject, relation in product(TEMPORAL.subjects, list(Relation)[1:]):
            fits = (relation == Relation.WHEN) == (subject.ask in STATE_ASKS)
            if fits and not (subject.ask == Ask.COUNT and relation in NEAREST):
                programs.append(subject._replace(relation=relation, reference=jump))
        for program in programs:
            self._lines(*_section(program), True)
            for synonym, line in enumerate(self.templates.lines(*_section(program))):
                self._render(program, line, synonym % SYNONYMS)
            used.add(_section(program)[1])
        for (file, title), lines in self.templates.sections.items():
            if (
                lines
                and file != "explanation"
                and title not in {*used, *CLAUSES.values(), "happened", "happen"}
            ):
                raise InputError(f"{lines[0].source}: no question uses the section [{title}].")

    def _usable(self, file: str, title: str, for_test: bool) -> list[Line]:
        lines = self.templates.lines(file, title)
        if not self._held_share:
            return lines
        if len(lines) < 2:
            raise InputError(f"{lines[0].source}: to hold out wordings, [{title}] needs two lines or more.")
        # The order comes from the text alone, so that every subset and seed holds out the same lines.
        lines = sorted(lines, key=lambda line: hashlib.sha256(line.text.encode()).digest())
        held = min(max(round(self._held_share * len(lines)), 1), len(lines) - 1)
        return lines[:held] if for_test else lines[held:]

    def _say(self, program: Program, line: Line, synonym: int) -> str:
        variables = self.phrases(program.of, synonym) | self._clauses(
            program.relation, program.reference, synonym
        )
        text = sentence(line.render(variables))
        meaning, other = self._meanings.setdefault(text.casefold(), (program, line))
        if meaning != program:
            also = "" if other == line else f" (with {other.source})"
            raise InputError(
                f"{line.source}{also}: {text!r} would mean both {meaning.to_json()} and {program.to_json()}"
            )
        return text

    def _clause(self, relation: Relation, reference: Pattern | None, synonym: int) -> dict[str, str]:
        if not reference:
            return {"when": "", "when_he": "", "nth": ""}
        line = _pick(self.templates.lines(SHARED, CLAUSES[relation]), synonym // 3)
        phrases = self.phrases(reference, synonym // 2)
        return {
            "when": line.render({"happened": phrases["happened"]}),
            "when_he": line.render({"happened": phrases["he_happened"]}),
            "nth": ORDINALS.get(relation, ""),
        }

    def _phrases(self, pattern: Pattern | None, synonym: int) -> dict[str, Any]:
        """The variables that tell of a pattern's events."""
        names = self.lexicon.names
        words: dict[str, Any] = {"hero": self.lexicon.hero, "names": names}
        if not pattern:
            return words
        words |= {
            "it": self._noun(pattern),
            "target": pattern.target.token if pattern.target else "",
            "how": names[pattern.means.token].phrase if pattern.means else "",
        }
        past, present = (
            _pick(self.templates.lines(pattern.action.token, title), synonym)
            for title in ("happened", "happen")
        )
        return words | {
            "happened": past.render(words),
            "he_happened": past.render(words | {"hero": "he"}),
            "happen": present.render(words),
        }

    def _noun(self, pattern: Pattern) -> Name | None:
        token = (
            pattern.target.token
            if pattern.target
            else CLASS_NAMES.get(pattern.kind, UNNAMED.get(pattern.action))
        )
        return self.lexicon.names[token] if token else None


def sentence(text: str) -> str:
    """Mend what empty variables leave behind, and begin with a capital."""
    text = re.sub(r",? (?=[,.?])", "", text).lstrip(", ")
    return text[:1].upper() + text[1:]


def _section(program: Program) -> tuple[str, str]:
    title = program.ask.name.lower() + (" nearest" if program.relation in NEAREST else "")
    return program.of.action.token if program.of else SHARED, title


def _pick(lines: list[Line], choice: int) -> Line:
    return lines[choice % len(lines)]
