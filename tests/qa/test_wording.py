import re
from itertools import product

import pytest

from mariogen.errors import InputError
from mariogen.qa.catalogue import TEMPORAL, TIMELESS
from mariogen.qa.program import NEAREST, STATE_ASKS, Ask, Pattern, Program, Relation
from mariogen.qa.proofreading import proofread
from mariogen.qa.settings import BuildSettings
from mariogen.qa.templates import bundled_files
from mariogen.qa.wording import SYNONYMS, Wording
from mariogen.vocabulary import Action, Kind, Means, Target

VERBS = {
    "kill": "kill|defeat|to die",
    "die": "kill|die|death|his life|f[ae]ll into",
    "hurt": "hurt|a form",
    "jump": "jump",
    "hit": "hit|bump",
    "break": "break|broke|smash",
    "appear": "appear|into view|into sight|show(ed)? up",
    "shoot": "shoot|shot|fire",
    "throw": "thr[oe]w|toss",
    "kick": "kick",
    "hold": "pick(ed)? up|grab",
    "eat": r"\beat|\bate\b|collect",
}
ASKING = {
    Ask.TARGET: "which|what|who|name",
    Ask.MEANS: "how (did|was)|what (means|way)",
    Ask.PLACE: "where|if anything|standing on|from",
    Ask.COUNT: "how (many|often)|count",
    Ask.THIRD: "when in|which (part|third)|beginning",
    Ask.FORM: "form|, .* or ",
    Ask.STAGE: "stage|cave",
}
ORDER_WORDS = {
    Relation.NONE: [],
    Relation.WHEN: [],
    Relation.BEFORE: ["before"],
    Relation.AFTER: ["after"],
    Relation.PREVIOUS: ["before", "last"],
    Relation.NEXT: ["after", "first"],
}
SLIPS = r"  | [,.?]|,[,.?]|\ba [aeiou]|\ban [^aeiou]|\b(a|an|the) (a|an|the)\b|ys\b|None|[{}_]|\b(\w+) \3\b"
CANNON_FIRES = Pattern(Action.APPEAR, target=Target.BULLET)


@pytest.fixture(scope="module", params=["mario", "plain"])
def wording(request):
    return Wording(BuildSettings(lexicon=request.param))


def wordings(wording, program):
    return {wording.question(program, line * SYNONYMS + line * 7 % SYNONYMS) for line in range(5)}


def programs():
    yield from TIMELESS.subjects
    for subject, relation in product(TEMPORAL.subjects, list(Relation)[1:]):
        fits = (relation == Relation.WHEN) == (subject.ask in STATE_ASKS)
        if fits and not (subject.ask == Ask.COUNT and relation in NEAREST):
            yield subject._replace(relation=relation, reference=CANNON_FIRES)


def assert_tells_of(text, pattern, wording):
    names = wording.lexicon.names
    assert re.search(VERBS[pattern.action.token], text), text
    if pattern.target:
        name = names[pattern.target.token]
        assert name.name in text or name.plural in text, text
    if pattern.kind:
        assert ("enem" if pattern.kind == Kind.ENEMY else "power-up") in text, text
    ways = [way for way in Means.tokens() if names[way].phrase in text]
    assert ways == ([pattern.means.token] if pattern.means else []), text


def test_the_bundled_templates_pass_their_check(wording):
    assert proofread(wording) is None


def test_each_program_has_four_wordings_that_say_what_it_means(wording):
    bullet = wording.lexicon.names["bullet"].a
    clause = rf"(before|after|when|at the moment that) {bullet} (appeared|came into view)"
    for program in programs():
        texts = wordings(wording, program)
        assert len(texts) >= 4, program
        for text in texts:
            assert text[0].isupper() and text[-1] in ".?" and not re.search(SLIPS, text), text
            assert not re.search(r"[.?] [a-z]", text), text
            text = text.lower()
            assert sorted(re.findall(r"\b(before|after|first|last)\b", text)) == ORDER_WORDS[program.relation]
            rest, clauses = re.subn(clause, "", text)
            assert clauses == bool(program.relation), text
            assert re.search(ASKING[program.ask], rest), text
            if program.of:
                assert_tells_of(rest, program.of, wording)


def test_each_reference_is_named_in_its_clause(wording):
    for reference in TEMPORAL.references:
        for text in wordings(wording, Program(Ask.STAGE, None, Relation.WHEN, reference)):
            assert_tells_of(text.lower(), reference, wording)
            assert not re.search(SLIPS, text), text


def test_the_plain_lexicon_needs_no_knowledge_of_the_game():
    wording = Wording(BuildSettings(lexicon="plain"))
    texts = " ".join(text for program in TIMELESS.subjects for text in wordings(wording, program))
    assert not re.search("mario|goomba|koopa|spiky|para", texts.lower())


@pytest.mark.parametrize(
    ("program", "text"),
    [
        (Program(Ask.COUNT, Pattern(Action.KILL, target=Target.SPIKY)), "How many spikies did Mario kill?"),
        (
            Program(Ask.COUNT, Pattern(Action.HURT)),
            "How many times did Mario get hurt without dying in the clip?",
        ),
        (Program(Ask.MEANS, Pattern(Action.KILL)), "In what way did Mario kill an enemy?"),
        (
            Program(Ask.TARGET, Pattern(Action.KILL, means=Means.SHELL), Relation.NEXT, Pattern(Action.JUMP)),
            "Which was the first enemy that Mario killed with a shell after he jumped?",
        ),
    ],
)
def test_worked_wordings(program, text):
    assert text in wordings(Wording(BuildSettings()), program)


@pytest.mark.parametrize(("new", "fault"), [("", "plant has no name"), ("plant = ", "line")])
def test_a_broken_lexicon_is_named(new, fault):
    text = bundled_files()["lexicons/mario.toml"].replace('plant = "plant"', new)
    with pytest.raises(InputError, match=f"lexicons/mine.toml.*{fault}"):
        Wording(BuildSettings(templates={"lexicons/mine.toml": text}, lexicon="mine"))
