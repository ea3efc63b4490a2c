"""Programs as English."""

import hashlib
import re
from functools import cache
from typing import Any

from mariogen.errors import InputError
from mariogen.qa.deeds import DEEDS
from mariogen.qa.lexicon import NAMED_ASKS, Name
from mariogen.qa.program import (
    CAUSAL_ASKS,
    NEAREST,
    Ask,
    Change,
    Pattern,
    Program,
    Relation,
    token_of,
)
from mariogen.qa.sandbox import Line
from mariogen.qa.settings import BuildSettings
from mariogen.qa.templates import ANSWERS, SHARED, Templates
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


class Meanings:
    """The texts said so far, none of which may have a second meaning."""

    def __init__(self) -> None:
        self._said: dict[str, tuple[str, Line]] = {}

    def add(self, text: str, meaning: str, line: Line) -> None:
        earlier, other = self._said.setdefault(text.casefold(), (meaning, line))
        if earlier != meaning:
            also = "" if other == line else f" (with {other.source})"
            raise InputError(f"{line.source}{also}: {text!r} would mean both {earlier} and {meaning}")


class Wording:
    def __init__(self, settings: BuildSettings) -> None:
        self.settings = settings
        self.templates = Templates(settings.templates, settings.sources)
        self.lexicon = self.templates.lexicon(settings.lexicon)
        self._meanings = Meanings()
        self._own = {
            (name, subject): [
                Line(settings.sources.get(text, f"subset {name}"), text) for text in asking.wordings
            ]
            for name, subset in settings.subsets.items()
            for asking in subset.questions
            for subject in asking.subjects
        }
        self._render, self.lines, self._clauses = cache(self._say), cache(self._usable), cache(self._clause)
        self._choices, self.phrases = cache(self._usable_for), cache(self._phrases)

    def question(self, program: Program, choice: int, *, for_test: bool = False, subset: str = "") -> str:
        """One of a program's wordings, picked by any whole number. A subset may have its own."""
        rest, synonym = divmod(choice, SYNONYMS)
        return self._render(program, _pick(self._choices(program, subset, for_test), rest), synonym)

    def answer(self, ask: Ask, value: int) -> str:
        token = token_of(ask, value)
        if ask in NAMED_ASKS:
            return self.lexicon.names[token].name
        if ask == Ask.ACTION:
            return str(self.phrases(Pattern(Action(value)), 0)["he_happened"])
        if ask in (Ask.CHANGE, *CAUSAL_ASKS):
            line, variables = self.answer_line(ask, value)
            return line.render(variables)
        return token

    def answer_line(self, ask: Ask, value: int) -> tuple[Line, dict[str, Any]]:
        """The line that words a change or a cause, and its variables."""
        names = self.lexicon.names
        if ask == Ask.CHANGE:
            before, after = (names[form.token] for form in Change(value).forms)
            title, variables = "change", dict[str, Any](before=before, after=after)
        else:
            action, target, place = DEEDS[value]
            title, variables = action.token, {"it": names.get(target.token), "where": names.get(place.token)}
        return self.templates.lines(ANSWERS, title)[0], self.nouns(None) | variables

    def check_question(self, program: Program, subset: str) -> None:
        self._choices(program, subset, True)
        for synonym, line in enumerate(self._lines_for(program, subset)):
            line.prove(self._variables(program, synonym % SYNONYMS))
            self._render(program, line, synonym % SYNONYMS)

    def nouns(self, pattern: Pattern | None) -> dict[str, Any]:
        """The variables that a pattern's phrases are made of."""
        names = self.lexicon.names
        words: dict[str, Any] = {"hero": self.lexicon.hero, "names": names}
        if not pattern:
            return words
        return words | {
            "it": self._noun(pattern),
            "target": pattern.target.token if pattern.target else "",
            "how": names[pattern.means.token].phrase if pattern.means else "",
        }

    def _lines_for(self, program: Program, subset: str) -> list[Line]:
        return self._own.get((subset, program.without_relation())) or self.templates.lines(
            *section_of(program)
        )

    def _usable_for(self, program: Program, subset: str, for_test: bool) -> list[Line]:
        return self._side(self._lines_for(program, subset), for_test)

    def _usable(self, file: str, title: str, for_test: bool) -> list[Line]:
        return self._side(self.templates.lines(file, title), for_test)

    def _side(self, lines: list[Line], for_test: bool) -> list[Line]:
        """The lines that are held out for the test split, or the others."""
        share = self.settings.hold_outs.wordings
        if not share:
            return lines
        if len(lines) < 2:
            raise InputError(
                f"{lines[0].source}: to hold out wordings, this question needs two lines or more."
            )
        # The order comes from the text alone, so that every subset and seed holds out the same lines.
        lines = sorted(lines, key=lambda line: hashlib.sha256(line.text.encode()).digest())
        held = min(max(round(share * len(lines)), 1), len(lines) - 1)
        return lines[:held] if for_test else lines[held:]

    def _variables(self, program: Program, synonym: int) -> dict[str, Any]:
        return self.phrases(program.of, synonym) | self._clauses(program.relation, program.reference, synonym)

    def _say(self, program: Program, line: Line, synonym: int) -> str:
        text = sentence(line.render(self._variables(program, synonym)))
        self._meanings.add(text, program._replace(scene=False).to_json(), line)
        if program.scene:
            line = _pick(self.templates.lines(SHARED, "scene"), synonym)
            text = line.render(self.nouns(None) | {"question": text})
            self._meanings.add(text, program.to_json(), line)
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
        words = self.nouns(pattern)
        if not pattern:
            return words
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


def section_of(program: Program) -> tuple[str, str]:
    title = program.ask.name.lower() + (" nearest" if program.relation in NEAREST else "")
    return program.of.action.token if program.of else SHARED, title


def _pick(lines: list[Line], choice: int) -> Line:
    return lines[choice % len(lines)]
