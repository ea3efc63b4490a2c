"""Programs as English."""

import hashlib
import re
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

from mariogen.errors import InputError
from mariogen.qa.asks import asks_of
from mariogen.qa.log import Log
from mariogen.qa.programs.tree import Program, Relation, Selection
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.lexicon import THIRDS, Name
from mariogen.qa.text.templates import ANSWERS, CHAINS, SHARED, Line, Templates
from mariogen.schema.domain import Domain, Pattern

CLAUSES = {
    Relation.BEFORE: (SHARED, "before"),
    Relation.PREVIOUS: (SHARED, "before"),
    Relation.AFTER: (SHARED, "after"),
    Relation.NEXT: (SHARED, "after"),
    Relation.WHEN: (SHARED, "when"),
    Relation.BETWEEN: (CHAINS, "between"),
}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
SYNONYMS = 12  # choices among a phrase's lines; any number of lines up to four divides it


class Meanings:
    """The texts said so far, none of which may have a second meaning."""

    def __init__(self, describe: Callable[[Any], str] = str) -> None:
        self._describe, self._said = describe, dict[str, tuple[Hashable, Line]]()

    def add(self, text: str, meaning: Hashable, line: Line) -> str:
        earlier, other = self._said.setdefault(text.casefold(), (meaning, line))
        if earlier != meaning:
            also = "" if other == line else f" (with {other.source})"
            both = f"{self._describe(earlier)} and {self._describe(meaning)}"
            raise InputError(f"{line.source}{also}: {text!r} would mean both {both}")
        return text


class Wording:
    def __init__(self, domain: Domain, settings: BuildSettings) -> None:
        self.domain, self.settings, self.asks = domain, settings, asks_of(domain)
        self.templates = Templates(settings.templates, settings.sources)
        self.lexicon = self.templates.lexicon(settings.lexicon, {*domain.nouns, *THIRDS})
        self._questions, self._answers = Meanings(Program.to_json), Meanings()
        self._render, self.lines, self._clauses = cache(self._say), cache(self._usable), cache(self._clause)
        self._choices, self.phrases = cache(self._usable_for), cache(self._phrases)

    def question(self, program: Program, choice: int, *, for_test: bool = False, subset: str = "") -> str:
        """One of a program's wordings, picked by any whole number. A subset may have its own."""
        rest, synonym = divmod(choice, SYNONYMS)
        return self._render(program, _pick(self._choices(program, subset, for_test), rest), synonym)

    def check_question(self, program: Program, subset: str) -> None:
        self._choices(program, subset, True)
        for synonym, line in enumerate(self._lines_for(program, subset)):
            variables = self._variables(program.root, synonym % SYNONYMS, _numbered(program.root))
            text = line.prove(variables)
            if program.root.nth and text == line.render(variables | {"nth": ""}):
                raise InputError(
                    f"{line.source}: {text!r} doesn't say which match is meant. Use {{{{ nth }}}}."
                )
            self._render(program, line, synonym % SYNONYMS)

    def section_of(self, program: Program) -> tuple[str, str]:
        of, title = program.root.of, program.ask + (" nearest" if program.root.picks else "")
        own, file = of and self.templates.sections.get((of.action, title)), self.asks[program.ask].file
        return of.action if of and (own or file == SHARED) else file, title

    def answer_line(self, title: str, token: str, **variables: Any) -> str:
        """An answer that is more than a name."""
        line = self.templates.lines(ANSWERS, title)[0]
        return self._answers.add(line.prove(self.nouns(None) | variables), token, line)

    def event(self, log: Log, event: int) -> dict[str, Any]:
        """The variables that tell of an event of a log."""
        state = self.domain.changing_state
        became = (
            log.after[state][event] if state and log.after[state][event] != log.words[state][event] else 0
        )
        return self.happening(log.pattern(event), log.token("place", event), int(became))

    def happening(self, pattern: Pattern, place: str, state: int, synonym: int = 0) -> dict[str, Any]:
        """A pattern's phrases, with `where` for a place and `became` for a value of the changing state."""
        names, states = self.lexicon.names, self.domain.columns.get(self.domain.changing_state or "", ())
        where, became = names[place].phrase if place else "", names[states[state - 1]] if state else ""
        return self.phrases(pattern, synonym) | {"where": where, "became": became}

    def nouns(self, pattern: Pattern | None) -> dict[str, Any]:
        """The variables that a pattern's phrases are made of."""
        names = self.lexicon.names
        words: dict[str, Any] = {"hero": self.lexicon.hero, "names": names}
        if not pattern:
            return words
        return words | {
            "it": self._noun(pattern),
            "target": pattern.target,
            "how": names[pattern.means].phrase if pattern.means else "",
            "actor": names[pattern.actor] if pattern.actor else "",
        }

    def _lines_for(self, program: Program, subset: str) -> list[Line]:
        """A user's own for this question, or else those of the templates."""
        of, nth = program.root.of, program.root.nth
        askings = self.settings.subsets[subset].questions if subset in self.settings.subsets else ()
        fitting = [each for each in askings if each.ask == program.ask and (not of or of.tokens() in each.of)]
        for asking in sorted(fitting, key=lambda each: nth not in (each.nth or [0]))[:1]:
            if asking.wordings:
                return [
                    Line(self.settings.sources.get(text, f"subset {subset}"), text)
                    for text in asking.wordings
                ]
        return self.templates.lines(*self.section_of(program))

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

    def _say(self, program: Program, line: Line, synonym: int) -> str:
        steps, root = [], program.root
        # A chain is worded as numbered steps, since clauses within clauses can't be followed.
        for number, step in enumerate(numbered := _numbered(root), 1):
            find = _pick(self.templates.lines(CHAINS, "find nth" if step.picks else "find"), synonym)
            steps.append(
                self._node(step, find, self._variables(step, synonym, numbered) | {"number": number})
            )
        text = " ".join([*steps, self._node(root, line, self._variables(root, synonym, numbered))])
        self._questions.add(text, Program(program.ask, program.root), line)
        if program.scene:
            line = _pick(self.templates.lines(SHARED, "scene"), synonym)
            text = self._questions.add(line.render(self.nouns(None) | {"question": text}), program, line)
        return text

    def _node(self, node: Selection, line: Line, variables: dict[str, Any]) -> str:
        text = sentence(line.render(variables))
        if node.relation == Relation.BEFORE and node.nth > 0:  # "the second before" could count backwards
            return f"{text} {self.templates.lines(CHAINS, 'from the start')[0].render(self.nouns(None))}"
        return text

    def _variables(self, node: Selection, synonym: int, numbered: tuple[Selection, ...]) -> dict[str, Any]:
        clause = self._clauses(node.relation, node.anchors, numbered, synonym)
        return self.phrases(node.of, synonym) | clause | {"nth": ordinal(node.picks)}

    def _clause(
        self,
        relation: Relation,
        anchors: tuple[Selection, ...],
        numbered: tuple[Selection, ...],
        synonym: int,
    ) -> dict[str, Any]:
        def told(anchor: Selection, variable: str) -> str:
            if not numbered:
                return str(self.phrases(anchor.of, synonym // 2)[variable])
            return self.templates.lines(CHAINS, "event")[0].render({"number": numbered.index(anchor) + 1})

        def clause(variable: str) -> str:
            line = _pick(self.templates.lines(*CLAUSES[relation]), synonym // 3)
            return line.render(
                dict(zip(("happened", "until"), (told(each, variable) for each in anchors), strict=False))
            )

        if relation in CLAUSES:
            return {"when": clause("happened"), "when_he": clause("he_happened")}
        return {"when": "", "when_he": "", "events": [told(anchor, "happened") for anchor in anchors]}

    def _phrases(self, pattern: Pattern | None, synonym: int) -> dict[str, Any]:
        """The variables that tell of a pattern's events."""
        words = self.nouns(pattern)
        if not pattern:
            return words
        past, present = (
            _pick(self.templates.lines(pattern.action, title), synonym) for title in ("happened", "happen")
        )
        return words | {
            "happened": past.render(words),
            "he_happened": past.render(words | {"hero": "he"}),
            "happen": present.render(words),
        }

    def _noun(self, pattern: Pattern) -> Name | None:
        unnamed = self.domain.classes.get(pattern.kind) or self.domain.actions[pattern.action].noun
        token = pattern.target or unnamed
        return self.lexicon.names[token] if token else None


def _numbered(root: Selection) -> tuple[Selection, ...]:
    return tuple(root.inner()) if root.is_chain else ()


def ordinal(nth: int) -> str:
    """1 is "first", -1 "last", -2 "second-to-last", and 0 nothing."""
    if nth < 0:
        return "last" if nth == -1 else f"{ordinal(-nth)}-to-last"
    if nth <= len(ORDINALS):
        return ORDINALS[nth - 1] if nth else ""
    return f"{nth}{'th' if nth % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(nth % 10, 'th')}"


def sentence(text: str) -> str:
    """Mend what empty variables leave behind, and begin with a capital."""
    text = re.sub(r",? (?=[,.?])", "", text).lstrip(", ")
    return text[:1].upper() + text[1:]


def _pick(lines: list[Line], choice: int) -> Line:
    return lines[choice % len(lines)]
