"""Programs as English."""

import hashlib
import re
from functools import cache
from typing import Any, Self

from mariogen.errors import InputError
from mariogen.qa.catalogue import TEMPORAL
from mariogen.qa.deeds import DEEDS
from mariogen.qa.lexicon import NAMED_ASKS, Name
from mariogen.qa.plans import PLANS
from mariogen.qa.program import (
    CAUSAL_ASKS,
    NEAREST,
    RELATION_RANGES,
    RELATIVE_ASKS,
    Ask,
    Change,
    Pattern,
    Program,
    Relation,
    token_of,
)
from mariogen.qa.settings import BuildSettings
from mariogen.qa.templates import ANSWERS, SHARED, Line, Templates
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
        self._render, self.lines, self._clauses = cache(self._say), cache(self._usable), cache(self._clause)
        self.phrases = cache(self._phrases)

    @classmethod
    def checked(cls, settings: BuildSettings) -> Self:
        wording = cls(settings)
        if settings.templates or settings.hold_outs.wordings:  # the tests check the bundled ones
            wording.check()
        return wording

    def question(self, program: Program, choice: int, *, for_test: bool = False) -> str:
        """One of a program's wordings, picked by any whole number."""
        rest, synonym = divmod(choice, SYNONYMS)
        lines = self.lines(*_section(program), for_test)
        return self._render(program, lines[rest % len(lines)], synonym)

    def answer(self, ask: Ask, value: int) -> str:
        token, names = token_of(ask, value), self.lexicon.names
        if ask in NAMED_ASKS:
            return names[token].name
        if ask == Ask.ACTION:
            return str(self.phrases(Pattern(Action(value)), 0)["he_happened"])
        if ask == Ask.CHANGE:
            before, after = (names[form.token] for form in Change(value).forms)
            return self.templates.lines(ANSWERS, "change")[0].render({"before": before, "after": after})
        if ask in CAUSAL_ASKS:
            action, target, place = DEEDS[value]
            variables = {"names": names, "it": names.get(target.token), "where": names.get(place.token)}
            return self.templates.lines(ANSWERS, action.token)[0].render(variables)
        return token

    def check(self) -> None:
        """Try every line on every subject, with every relation, and every phrase on every reference."""
        programs = [Program(Ask.FORM, None, Relation.WHEN, pattern) for pattern in TEMPORAL.references]
        for subject in dict.fromkeys(
            subject for plan in PLANS.values() for subject in plan.catalogue.subjects
        ):
            first, last = RELATION_RANGES[subject.ask]
            relations = [] if subject.ask == Ask.THIRD else list(Relation)[first : last + 1]
            programs += [
                subject._replace(relation=each, reference=Pattern(Action.JUMP)) for each in relations
            ]
            programs += [] if subject.ask in RELATIVE_ASKS else [subject]
        for program in programs:
            self.lines(*_section(program), True)
            for synonym, line in enumerate(self.templates.lines(*_section(program))):
                self._render(program, line, synonym % SYNONYMS)
        self._check_sections({_section(program)[1] for program in programs})
        self._check_answers()

    def _check_sections(self, asked: set[str]) -> None:
        known = {*asked, *CLAUSES.values(), "happened", "happen", "scene"}
        for (file, title), lines in self.templates.sections.items():
            if lines and file in (SHARED, *Action.tokens()) and title not in known:
                raise InputError(f"{lines[0].source}: no question uses the section [{title}].")

    def _check_answers(self) -> None:
        for ask, count in ((Ask.CAUSE, len(DEEDS)), (Ask.CHANGE, len(Change))):
            owners: dict[str, int] = {}
            for value in range(1, count):
                text = self.answer(ask, value)
                if (owner := owners.setdefault(text.casefold(), value)) != value:
                    both = f"{token_of(ask, owner)} and {token_of(ask, value)}"
                    raise InputError(f"{ANSWERS}.jinja: {both} are both called {text!r}.")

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
        if program.scene:
            text = _pick(self.templates.lines(SHARED, "scene"), synonym).render({"question": text})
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
