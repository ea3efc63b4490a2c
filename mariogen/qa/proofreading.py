"""Trying every line of the templates before any work is done with them."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from mariogen.errors import InputError
from mariogen.qa.catalogue import PATTERNS, TEMPORAL
from mariogen.qa.deeds import DEEDS
from mariogen.qa.plans import PLANS, Plan
from mariogen.qa.program import Ask, Change, Pattern, Program, Relation, token_of
from mariogen.qa.settings import BuildSettings
from mariogen.qa.synopses import SECTIONS, Synopses
from mariogen.qa.templates import ANSWERS, EXPLANATION, PROMPT, SHARED, STORYBOARD
from mariogen.qa.wording import CLAUSES, Meanings, Wording, section_of
from mariogen.vocabulary import Action

PHRASES = ("happened", "happen")
STEPS = ("reference", "too early", "too late", "not nearest", "change", "cause")
# An example of what each section is given, beside the hero and the names.
PLAIN_SECTIONS: dict[tuple[str, str], dict[str, Any]] = {
    (SHARED, "scene"): {"question": "Why?"},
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


def checked_wording(settings: BuildSettings) -> Wording:
    """Proofread, unless it is all as bundled, which the tests proofread."""
    wording = Wording(settings)
    if settings.templates or settings.hold_outs.wordings or settings.new_subsets:
        proofread(wording)
    return wording


def proofread(wording: Wording) -> None:
    """Parts go before the lines that are made of them, so that the line at fault is the one named."""
    _check_titles(wording)
    _check_phrases(wording)
    _check_clauses(wording)
    for (file, title), variables in _examples(wording):
        for line in wording.templates.lines(file, title):
            line.prove(variables)
    _check_answers(wording)
    Synopses(wording).check()
    for subset, program in _programs(wording):
        wording.check_question(program, subset)


def _check_titles(wording: Wording) -> None:
    asked = {section_of(program)[1] for _, program in _programs(wording)}
    known = {
        *(section for section, _ in _examples(wording)),
        *product([SHARED], CLAUSES.values()),
        *product([SHARED, *Action.tokens()], [*asked, *PHRASES]),
        *product([ANSWERS], ["change", *(deed.action.token for deed in DEEDS)]),
        *product([STORYBOARD], SECTIONS),
        (STORYBOARD, "soon"),  # in templates that folders store; no two keyframes are so close
    }
    for section, lines in wording.templates.sections.items():
        if lines and section not in known:
            raise InputError(f"{lines[0].source}: no question uses the section [{section[1]}].")


def _check_phrases(wording: Wording) -> None:
    for title in PHRASES:
        meanings = Meanings()
        for pattern in PATTERNS:
            for line in wording.templates.lines(pattern.action.token, title):
                meanings.add(line.prove(wording.nouns(pattern)), str(pattern.tokens()), line)


def _check_clauses(wording: Wording) -> None:
    meanings = Meanings()
    for title, action in product(dict.fromkeys(CLAUSES.values()), (Action.JUMP, Action.KICK)):
        happened = wording.phrases(Pattern(action), 0)["happened"]
        for line in wording.templates.lines(SHARED, title):
            meanings.add(line.prove({"happened": happened}), f"{title} a {action.token}", line)


def _examples(wording: Wording) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    for section, variables in PLAIN_SECTIONS.items():
        yield section, wording.nouns(None) | variables
    for pattern in PATTERNS:
        event = wording.phrases(pattern, 0)
        placed = event | {"where": "on a hill"}
        yield (EXPLANATION, "no match"), event | {"related": True}
        yield (EXPLANATION, "selected"), placed
        for title in STEPS:
            yield (EXPLANATION, title), placed | {"became": wording.lexicon.names["small"]}


def _check_answers(wording: Wording) -> None:
    for ask, count in ((Ask.CAUSE, len(DEEDS)), (Ask.CHANGE, len(Change))):
        meanings = Meanings()
        for value in range(1, count):
            line, variables = wording.answer_line(ask, value)
            meanings.add(line.prove(variables), token_of(ask, value), line)


def _programs(wording: Wording) -> Iterator[tuple[str, Program]]:
    """Every subject with every relation, and every reference."""
    for reference in TEMPORAL.references:
        yield "", Program(Ask.FORM, None, Relation.WHEN, reference)
    for subject in dict.fromkeys(subject for plan in PLANS.values() for subject in plan.catalogue.subjects):
        for relation in subject.relations:
            yield "", subject.with_relation(relation, Pattern(Action.JUMP))
    for name in wording.settings.new_subsets:
        yield from ((name, program) for program in _programs_of(wording.settings.plan(name)))


def _programs_of(plan: Plan) -> Iterator[Program]:
    for subject in plan.catalogue.subjects:
        # A question is also stored without its clause.
        relations = [each for each in subject.relations if not each or each in plan.relations_of(subject)]
        for relation, reference in product(relations, plan.catalogue.references[:2]):
            yield subject.with_relation(relation, reference)
