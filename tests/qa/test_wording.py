import re
from itertools import product

import pytest

from mariogen.errors import InputError
from mariogen.pipeline.subsets import proofread_all, subset_named
from mariogen.platformer import PLATFORMER
from mariogen.qa.programs.tree import NEAREST, Program, Relation, Selection
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.templates import bundled_files
from mariogen.qa.text.wording import SYNONYMS, Wording, ordinal
from mariogen.schema.domain import Pattern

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
    "target": "which|what|who|name",
    "means": "how (did|was)|what (means|way)",
    "place": "where|if anything|standing on|from",
    "count": "how (many|often)|count",
    "third": "when in|which (part|third)|beginning",
    "form": "form|, .* or ",
    "stage": "stage|cave",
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
CANNON_FIRES = Pattern("appear", target="bullet")


@pytest.fixture(scope="module", params=["mario", "plain"])
def wording(request):
    return Wording(PLATFORMER, BuildSettings(lexicon=request.param))


def wordings(wording, program):
    return {wording.question(program, line * SYNONYMS + line * 7 % SYNONYMS) for line in range(5)}


def asking(ask, of=None, relation=Relation.NONE, *references):
    return Program(ask, Selection(of, relation, tuple(map(Selection, references))))


def subjects(subset):
    return subset_named(subset, PLATFORMER, BuildSettings()).subjects()


def programs():
    yield from subjects("NT")
    for subject, relation in product(subjects("HT"), list(ORDER_WORDS)[1:]):
        fits = (relation == Relation.WHEN) == (subject.ask in PLATFORMER.states)
        if fits and not (subject.ask == "count" and relation in NEAREST):
            yield asking(subject.ask, subject.root.of, relation, CANNON_FIRES)


def assert_tells_of(text, pattern, wording):
    names = wording.lexicon.names
    assert re.search(VERBS[pattern.action], text), text
    if pattern.target:
        name = names[pattern.target]
        assert name.name in text or name.plural in text, text
    if pattern.kind:
        assert ("enem" if pattern.kind == "enemy" else "power-up") in text, text
    ways = [way for way in PLATFORMER.arguments["means"] if names[way].phrase in text]
    assert ways == ([pattern.means] if pattern.means else []), text


def test_the_bundled_templates_pass_their_check(wording):
    assert proofread_all(wording) is None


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
            assert (
                sorted(re.findall(r"\b(before|after|first|last)\b", text))
                == ORDER_WORDS[program.root.relation]
            )
            rest, clauses = re.subn(clause, "", text)
            assert clauses == bool(program.root.relation), text
            assert re.search(ASKING[program.ask], rest), text
            if program.root.of:
                assert_tells_of(rest, program.root.of, wording)


def test_each_reference_is_named_in_its_clause(wording):
    for reference in PLATFORMER.references:
        for text in wordings(wording, asking("stage", None, Relation.WHEN, reference)):
            assert_tells_of(text.lower(), reference, wording)
            assert not re.search(SLIPS, text), text


def test_the_plain_lexicon_needs_no_knowledge_of_the_game():
    wording = Wording(PLATFORMER, BuildSettings(lexicon="plain"))
    texts = " ".join(text for program in subjects("NT") for text in wordings(wording, program))
    assert not re.search("mario|goomba|koopa|spiky|para", texts.lower())


@pytest.mark.parametrize(
    ("program", "text"),
    [
        (asking("count", Pattern("kill", target="spiky")), "How many spikies did Mario kill?"),
        (
            asking("count", Pattern("hurt")),
            "How many times did Mario get hurt without dying in the clip?",
        ),
        (asking("means", Pattern("kill")), "In what way did Mario kill an enemy?"),
        (
            asking("target", Pattern("kill", means="shell"), Relation.NEXT, Pattern("jump")),
            "Which was the first enemy that Mario killed with a shell after he jumped?",
        ),
    ],
)
def test_worked_wordings(program, text):
    assert text in wordings(Wording(PLATFORMER, BuildSettings()), program)


def test_a_chain_is_worded_as_numbered_steps():
    eat, kill = Selection(Pattern("eat", target="mushroom")), Selection(Pattern("kill"), nth=-2)
    jump = Selection(Pattern("jump"), Relation.NEXT, (eat,))
    program = Program("count", Selection(Pattern("shoot"), Relation.BETWEEN, (jump, kill)))
    assert Wording(PLATFORMER, BuildSettings()).question(program, 0) == (
        "Event 1 is the moment when Mario ate a mushroom. "
        "Event 2 is the first time that Mario jumped after event 1 happened. "
        "Event 3 is the second-to-last time that Mario killed an enemy. "
        "How many fireballs did Mario shoot after event 2 happened and before event 3 happened?"
    )


def test_ordinals():
    words = ["first", "last", "tenth", "11th", "21st", "112th", "third-to-last", "22nd-to-last"]
    assert list(map(ordinal, [1, -1, 10, 11, 21, 112, -3, -22])) == words


@pytest.mark.parametrize(("new", "fault"), [("", "plant has no name"), ("plant = ", "line")])
def test_a_broken_lexicon_is_named(new, fault):
    text = bundled_files()["lexicons/mario.toml"].replace('plant = "plant"', new)
    with pytest.raises(InputError, match=f"lexicons/mine.toml.*{fault}"):
        Wording(PLATFORMER, BuildSettings(templates={"lexicons/mine.toml": text}, lexicon="mine"))
