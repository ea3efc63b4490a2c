"""Trying every line of the templates before any work is done with them."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from mariogen.errors import InputError
from mariogen.qa.programs.tree import Program
from mariogen.qa.text.explanation import SECTIONS
from mariogen.qa.text.templates import ANSWERS, CHAINS, EXPLANATION, PROMPT, SHARED
from mariogen.qa.text.wording import CLAUSES, Meanings, Wording

Section = tuple[str, str]  # a file, and a title
PHRASES = ("happened", "happen")
# An example of what each section is given, beside the hero and the names.
PLAIN_SECTIONS: dict[Section, dict[str, Any]] = {
    (SHARED, "scene"): {"question": "Why?"},
    (CHAINS, "from the start"): {},
    (CHAINS, "event"): {"number": 1},
    (EXPLANATION, "steady"): {"ask": "form"},
    (EXPLANATION, "conclusion"): {"answer": "2"},
    **{(PROMPT, title): {} for title in ("rules", "legend")},
    **{(PROMPT, title): {"question": "Why?", "options": "A. 2"} for title in ("open", "choice")},
    **{(PROMPT, title): {"seconds": "3.00"} for title in ("video", "evidence", "shuffled", "frame")},
    (PROMPT, "storyboard"): {"question": "He jumped.", "count": 5},
    (PROMPT, "transcript"): {"seconds": "3.00", "stage": "cave", "form": "small"},
    (PROMPT, "event"): {"happened": "he jumped", "where": "on a hill", "became": "small"},
    (PROMPT, "picture"): {"number": 1},
}


def proofread(
    wording: Wording, programs: Iterable[tuple[str, Program]], others: Iterable[Section] = ()
) -> None:
    """Try these programs, each after its subset, and all that they are made of. `others` are tried elsewhere.

    Parts go before the lines that are made of them, so that the line at fault is the one named.
    """
    programs = list(programs)
    _check_phrases(wording)
    _check_clauses(wording)
    known = {*others, *CLAUSES.values()}
    for section, variables in _examples(wording):
        known.add(section)
        for line in wording.templates.lines(*section):
            line.prove(variables)
    for ask in wording.asks.values():
        known.update(product([ANSWERS], ask.sections))
        for value in range(1, len(ask.tokens)) if ask.sections else ():
            ask.say(wording, value)
    for file, title in {wording.section_of(program) for _, program in programs} | set(
        product([SHARED], PHRASES)
    ):
        known.update(product([file, SHARED, *wording.domain.actions], [title]))
    for section, lines in wording.templates.sections.items():
        if lines and section not in known:
            raise InputError(f"{lines[0].source}: no question uses the section [{section[1]}].")
    for subset, program in programs:
        wording.check_question(program, subset)


def _check_phrases(wording: Wording) -> None:
    for title in PHRASES:
        meanings = Meanings(lambda pattern: str(pattern.tokens()))
        for pattern in wording.domain.patterns:
            for line in wording.templates.lines(pattern.action, title):
                meanings.add(line.prove(wording.nouns(pattern)), pattern, line)


def _check_clauses(wording: Wording) -> None:
    meanings = Meanings()
    for (file, title), (happened, until) in product(CLAUSES.values(), [("X", "Y"), ("Z", "Y"), ("X", "Z")]):
        variables = {"happened": happened} | ({"until": until} if title == "between" else {})
        for line in wording.templates.lines(file, title):
            meanings.add(line.prove(variables), f"{title} {' and '.join(variables.values())}", line)


def _examples(wording: Wording) -> Iterator[tuple[Section, dict[str, Any]]]:
    for section, variables in PLAIN_SECTIONS.items():
        yield section, wording.nouns(None) | variables
    place = next(iter(wording.domain.arguments.get("place", ())), "")
    state = bool(wording.domain.changing_state)
    for pattern in wording.domain.patterns:
        event = wording.phrases(pattern, 0)
        for section in ((EXPLANATION, "no match"), (CHAINS, "none between")):
            yield section, event | {"related": True}
        for title in ("find", "find nth"):
            yield (CHAINS, title), event | {"number": 2, "nth": "last", "when": "", "when_he": ""}
        for section in SECTIONS.values():
            yield (
                section,
                wording.happening(pattern, place, state) | {"number": 1, "reference": 1, "nth": "third"},
            )
