import runpy
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mariogen
from mariogen import vocabulary
from mariogen.exchange import replies
from mariogen.exchange.prompts import Prompts
from mariogen.qa.program import Ask, tokens_of
from mariogen.qa.settings import BuildSettings


def item(ask, values, question="What happened?", lexicon="mario"):
    """The first of the values is right, and is option B."""
    right, first, *others = values.split()
    values, wording = [first, right, *others], PROMPTS[lexicon].wording
    options = [wording.answer(Ask[ask.upper()], tokens_of(Ask[ask.upper()]).index(each)) for each in values]
    return {"ask": ask, "question": question, "value": right, "options": options, "option_values": values}


PROMPTS = {name: Prompts(BuildSettings(lexicon=name)) for name in ("mario", "plain")}
AFTER = "Which enemy did Mario kill after a spiky appeared?"
# Each question, the replies that score 1, and those that score 0.
CASES = [
    (
        item("target", "goomba red_koopa spiky plant", AFTER),
        "goomba|GOOMBA.|A goomba|a Goomba!|goombas|**Goomba**|__goomba__|'goomba'|It was a goomba."
        "|B|b|(B)|B.|B) goomba|Option B|Answer: B|**Answer:** B|The answer is (b).|B is correct|Ｂ"  # noqa: RUF001
        r"|\boxed{B}|$\boxed{\text{goomba}}$|<think>A plant? A spiky?</think>goomba"
        "|I see a plant and a bullet. <answer>goomba</answer>|A plant shows, so the answer is goomba."
        "|After a spiky appeared, Mario killed a goomba.|He killed a goomba once the spiky came."
        "|The spiky walked in and Mario killed a goomba with a fireball.|A goomba, not a plant."
        "|Not A. B.|B, because the plant died earlier|Answer: B\nThe plant died earlier.|IT WAS A GOOMBA",
        "|para goomba|para-goomba|paragoomba|para_goomba|a winged goomba|a goomba with wings|A|A.|C|E"
        "|not a goomba|It wasn't a goomba.|No goomba.|anything but a goomba|Goomba? No.|B is wrong|not B"
        "|I don't think the answer is goomba|The goomba was not killed.|goomba or plant|goomba or spiky"
        "|goomba, spiky|spiky and goomba|goomba/plant|- goomba\n- spiky|goomba or coin|A or B|A B|B, C|a or b"
        "|B. plant|B. spiky|A. goomba|<think>goomba|<think>goomba</think>|<answer>plant</answer> goomba"
        "|<answer>goomba</answer><answer>plant</answer>|The answer is plant or the answer is goomba"
        "|goombastic|non-goomba|a goomba and a coin|B. goomba\nC. spiky",
    ),
    (
        item("target", "spiky goomba plant", AFTER),
        "spiky|Mario killed a spiky.|After a spiky appeared Mario killed a spiky|spikies",
        f"{AFTER}|After a spiky appeared, I lost track.|After a spiky appeared he killed a plant|para spiky",
    ),
    (
        item("target", "goomba spiky plant") | {"value": "spiky"},
        "A|a|A.|(a)|Option A is right|A is right|I choose A|A spiky|The answer is a",
        "A goomba|a goomba|A bullet|A hard question.|It was a|I saw a 'goomba'",
    ),
    (
        item("target", "red_koopa green_koopa plant"),
        "red_koopa|Red Koopa|RedKoopa|the red koopas|a red koopa troopa",
        "red para koopa|red_para_koopa|flying red koopa|red koopa paratroopa|koopa|red",
    ),
    (item("target", "red_para_koopa red_koopa"), "a winged red koopa|red para-koopa", "red koopa|para koopa"),
    (
        item("target", "mushroom coin fire_flower"),
        "a mushroom|a mushroom from a mushroom block",
        "mushroom block|mushroom blocks",
    ),
    (
        item("target", "fire_flower coin mushroom"),
        "fire flower|fireflower",
        "fire|fire flower block|fireball",
    ),
    (item("target", "coin_block brick"), "He hit a coin block and got a coin.", "coin|block"),
    (
        item("form", "fire small super", "Was Mario small, super or fire?"),
        "fire|Fire Mario|He was in his fire form.",
        "fire flower|fireball|fire ball|small, super or fire|He was small but then fire",
    ),
    (
        item("means", "stomp shell fireball"),
        "stomp|by stomping|He stomped it.|He jumped on it",
        "with a shell",
    ),
    (item("place", "ground air hill"), "on the ground|He jumped on the ground.", "in the air|underground"),
    (item("third", "end middle beginning"), "At the end of the clip.|the last third", "middle to end"),
    (
        item("count", "1 2 0", "How many enemies did Mario kill?"),
        "1|one|One.|once|1.0|01|He killed 1 enemy.|Just one, at 2.5 s.|One, after 2 seconds|B",
        "12|21|10|11|1.5|0.1|-1|1,000|1 or 2|1-2|twenty-one|one hundred"
        "|1 or more|1+|1 or 2, 3|at least 1|more than one|>1|not 1|1st|someone",
    ),
    (item("count", "2 1 0"), "twice|two times", "twenty two|2 3|2, or 3|1 or 3, 2"),
    (item("count", "21 1 20"), "twenty-one|21", "twenty|one"),
    (
        item("count", "0 1 2", "How many enemies did Mario kill?"),
        "0|zero|none|Never.|No enemies were killed.",
        "10|No idea.|There is no way to tell.|No, I can't.",
    ),
    (item("exists", "yes no"), "Yes|yes, he did.|True|Yes, no doubt.", "no|yes or no|yes no|not true|eyes"),
    (
        item("exists", "no yes", "Was any enemy killed?"),
        "No|No, he didn't.|No he did not|Is it true? No.|No enemy was killed.",
        "No idea|I do not know|no yes|nothing",
    ),
    (
        item("action", "kill jump hit eat"),
        "kill|he killed an enemy|He stomped a goomba.|He jumped on a goomba",
        "he jumped|he jumped and killed a goomba",
    ),
    (item("action", "hit jump break"), "Mario hit a block without breaking it.", "he broke a brick"),
    (
        item("change", "small_to_super super_to_small"),
        "small_to_super|He went from small to super.|to super from small|small -> super",
        "from super to small|super|small to super to fire",
    ),
    (
        item("cause", "jump_ground jump_hill shoot_air", "Why did the goomba die?"),
        "jump_ground|Because Mario jumped from the ground onto the goomba.|A jump off the ground",
        "he jumped|he jumped from the ground and hit a coin block|he shot a fireball from the ground"
        "|he jumped from the ground or a hill",
    ),
    (
        item("cause", "kick_red_koopa throw_red_koopa", "Why did the goomba die?"),
        "The goomba died because he kicked the red koopa's shell, which hit it.",
        "he kicked the shell that the red para koopa left|he kicked or threw the red koopa's shell",
    ),
    (
        item("cause", "hit_coin_block_hill jump_hill"),
        "He hit a coin block, jumping from a hill.",
        "he jumped from a hill",
    ),
    (
        item("origin", "kill_red_koopa_hill kill_red_koopa_ground"),
        "From the red koopa that he stomped on the hill.",
        "a red koopa",
    ),
    (
        item("target", "goomba plant spiky", lexicon="plain"),
        "It was a brown blob.|goomba|brown blobs",
        "winged brown blob|brown blob or rocket|para_goomba",
    ),
    (
        item("target", "red_koopa plant", lexicon="plain"),
        "a red turtle",
        "red winged turtle|winged red turtle",
    ),
    (
        {"ask": "order", "question": "", "value": "2 0 1", "options": [], "option_values": []},
        "2 0 1|[2, 0, 1]|Picture 2, then 0, then 1.|There are 3. <answer>2 0 1</answer>",
        "2 1 0|2 0|2 0 1 1|201|3 1 2",
    ),
]


@pytest.mark.parametrize(("question", "right", "wrong"), CASES, ids=[case[0]["value"] for case in CASES])
def test_replies_are_scored_strictly_and_fairly(question, right, wrong):
    assert [reply for reply in right.split("|") if mariogen.score(reply, question) != 1.0] == []
    assert [reply for reply in wrong.split("|") if mariogen.score(reply, question) != 0.0] == []


@pytest.mark.parametrize("lexicon", PROMPTS)
@pytest.mark.parametrize("ask", Ask)
def test_every_answer_is_read_as_itself_even_when_it_is_no_option(ask, lexicon):
    prompts, tokens = PROMPTS[lexicon], tokens_of(ask)
    values = [
        number for number, token in enumerate(tokens) if token not in ("", "none", "die", "hurt", "appear")
    ]
    values = [number for number in values if ask != Ask.ORIGIN or tokens[number].startswith("kill")]
    question = {"ask": ask.name.lower(), "question": "", "options": [], "option_values": []}
    for number in values:
        for reply in (tokens[number], f"I think: {prompts.wording.answer(ask, number)}."):
            assert replies.read(reply, question, [prompts.names]) == tokens[number], reply


def test_the_readers_families_are_the_games():
    families = (replies.ENEMIES, replies.ITEMS, replies.BLOCKS)
    assert list(families) == [{each.token for each in members} for members in vocabulary.MEMBERS.values()]


def test_built_questions_give_credit_for_the_right_option_only(folder):
    for question in mariogen.load(folder).questions(split="test")[::5]:
        for index, option in enumerate(question.options):
            forms = (replies.LETTERS[index], question.option_values[index], f"{question.question} {option}.")
            scores = {
                mariogen.score(form, question) for form in forms[: 2 if " or " in question.question else 3]
            }
            assert scores == {float(index == question.answer_index)}, (question, option)


def test_a_users_lexicon_is_known_by_its_names():
    names = PROMPTS["mario"].names | {"goomba": "champignon", "para_goomba": "champignon ailé"}
    question = item("target", "goomba plant") | {"options": ["plant", "champignon"]}
    assert mariogen.score("Un champignon.", question, names) == 1.0
    assert mariogen.score("Un champignon ailé.", question, names) == 0.0


PIECES = [
    "<answer>",
    "</answer>",
    "<think>",
    r"\boxed{",
    "}",
    "A",
    "a",
    "not",
    "goomba",
    "9" * 5000,
    "\n",
    "²",
]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8)).map(" ".join), st.sampled_from(CASES))
def test_any_text_gets_a_score(reply, case):
    assert mariogen.score(reply, case[0]) in (0.0, 1.0)


@pytest.mark.parametrize("piece", ["<answer>", r"\boxed{", r"\text{", "a ", "0", "_", "answer is "])
def test_a_reply_that_rambles_gets_nothing(piece):
    assert mariogen.score(piece * 50_000, CASES[0][0]) == 0.0


def test_the_reader_stands_alone():
    assert runpy.run_path(replies.__file__)["score"]("a goomba", CASES[0][0], []) == 1.0
    code = (
        f"import sys, mariogen; assert mariogen.score('B', {CASES[0][0]!r}) == 1;"
        "assert not {'numpy', 'pyarrow', 'pydantic', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
