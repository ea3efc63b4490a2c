import subprocess
import sys
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mariogen
from mariogen import vocabulary
from mariogen.evaluation import replies
from mariogen.evaluation.prompts import Prompts
from mariogen.evaluation.replies import english
from mariogen.platformer import PLATFORMER
from mariogen.qa.asks import asks_of
from mariogen.qa.settings import BuildSettings

ASKS = asks_of(PLATFORMER)


def item(ask, values, question="What happened?", lexicon="mario", letter="B"):
    """The first of the values is right, and has this letter."""
    (right, *values), wording = values.split(), PROMPTS[lexicon].wording
    values.insert(replies.LETTERS.index(letter), right)
    options = [ASKS[ask].say(wording, ASKS[ask].value(each)) for each in values]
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
        "A goomba|a goomba|A bullet|A hard question.|A goomba's doing.|It was a|I saw a 'goomba'",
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
        item("target", "green_koopa plant goomba", AFTER),
        "A turtle (green)|the green-shelled turtle|I see a plant. Mario kills a green koopa."
        "|He passes a plant and stomps a green koopa.|A plant bites. The victim is a **green koopa**.",
        "I see a green koopa, but I can't tell what died.|He killed a green koopa. He killed a plant."
        "|green koopa or something|3, green koopa, shell, hill|green koopa\nend\ncave\n3",
    ),
    (
        item("count", "3 2 4", "How many times did Mario jump?"),
        "He jumps at 1, 2 and 4 s, so three.|3. He jumps early.|3 jumps: 2 from a hill and 1 from a pipe"
        "|Jump 1: 0.5 s\nJump 2: 1 s\nJump 3: 4 s\nHe jumped 3 times.|He jumped 3 times. He ate 2 coins.",
        "See frame 3.|up to 3|3, 2, 1|1. a jump\n2. a kick\n3. a coin",
    ),
    (item("count", "0 1", "How many times did Mario jump?"), "He never jumps.", "I won't count the jumps."),
    (
        item("exists", "no yes", "Did Mario jump?"),
        "Mario did not jump.|He didn't.|No. I cannot see him jump in the video.",
        "No. I can't see videos.|No. As a language model, I cannot watch videos."
        "|No. I am unable to view images, so please describe the scene.",
    ),
    (
        item("exists", "yes no", "Did Mario jump before he ate a coin?"),
        "Yes, Mario jumped before he ate a coin.",
        "Did Mario jump before he ate a coin|Mario ate a coin before he jumped.",
    ),
    (
        item("form", "super small fire", "Which form was Mario in when he killed a goomba?"),
        "Big Mario|Answer: super\nMario is small. He eats a mushroom.",
        "Mario is small. He is super.",
    ),
    (
        {"ask": "order", "question": "", "value": "1 3 0 2", "options": [], "option_values": []},
        "1302|1 -> 3 -> 0 -> 2|The 4 pictures go 1, 3, 0, 2."
        "|1. Picture 1\n2. Picture 3\n3. Picture 0\n4. Picture 2"
        "|Picture 0 has a coin, and 2 a shell.\n\n1 3 0 2|Answer: 0 1 2 3\nWait.\nAnswer: 1 3 0 2",
        "1 3 0 2 or 3 1 0 2|3 1 0 2\n1 3 0 2|Not 1 3 0 2",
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


VALUES = {
    "target": "para_goomba goomba red_koopa spiky bullet",
    "means": "shell stomp fireball",
    "place": "hill air ground pipe stairs",
    "form": "fire small super",
    "stage": "cave field castle",
    "action": "hold kick jump kill eat",
    "change": "fire_to_super super_to_fire small_to_fire super_to_small small_to_super",
    "cause": "throw_red_koopa jump_hill shoot_air hit_coin_block_ground appear_spiky",
    "origin": "kill_red_koopa_hill kill_red_koopa_air kill_green_para_koopa_hill",
    "third": "end middle beginning",
    "count": "0 1 2 3 4",
    "exists": "no yes",
}
NOTES = "What I see:\n1. At 0.5 s a plant appears.\n2. Small Mario jumps twice from a pipe.\n\n"
# Replies that suit any question. R and W are the right letter and a wrong one, and r and w their texts.
RIGHT = {
    "a mark": [
        "Answer: {R}",
        "**Answer:** {r}",
        "Answer: <{R}>",
        NOTES + "### Final answer\n\n{R}. {r}",
        NOTES + "The best choice is {R} according to these frames.",
        NOTES + "$\\boxed{{\\text{{({R})}}}}$",
        NOTES + "So, {r}.",
        NOTES + "{R}",
        '{{"why": "{W} comes 3 s late", "answer": "{R}"}}',
        "答案：{R}",  # noqa: RUF001
    ],
    "reasoning and special tokens": [
        "<think>Answer: {W}</think>{R}<end_of_turn>",
        "Perhaps {W}.\n</think>\n{r}",
        "[THINK]{w}[/THINK]{R}</s>",
        "<answer>{R}</answer><reasoning>{W} is close.</reasoning>",
        "<|channel|>analysis<|message|>{W}<|end|><|start|>assistant<|channel|>final<|message|>{R}<|return|>",
        "analysisWe lean to {W}.assistantfinal{R}",
        "It is <|begin_of_box|>{r}<|end_of_box|>.",
        "User: {question}\n{options}\nAssistant: {R}",
    ],
    "reasons": [
        "{R} because {W} comes too late.",
        "{R} matches the clip.",
        "{R} rather than {W}",
        "{R}\n\n" + NOTES,
        "Answer: {R}\n\nThe others:\n- {W}. {w}: this comes later.\n\nAnything else?",
        "I can't be sure, but my guess is {R}.",
        "{R}, though it's hard to tell.",
        "{options}\n\n{R}",
    ],
    "the last verdict": [
        "Answer: {W}\n\nLet me look again.\n\nAnswer: {R}",
        "It's {W}. Sorry, I meant {R}.",
        "\\boxed{{{W}}}\n\nActually, it was {r}.",
        "Although {W} seems possible, {R} is correct.",
        "{W} is ruled out, which leaves {R}.",
    ],
}
WRONG = {
    "a hedge": [
        "Answer: {R} or {W}",
        "Answer: {R} (60%), {W} (40%)",
        "Answer: {R}\nAlternatively, {W}.",
        "The answer is {R}, though it could also be {W}.",
        "Answer: {R}. {w}",
        "\\boxed{{{W}}} \\boxed{{{R}}}",
        "{W}\n{R}",
        "{W} is correct. {R} is correct.",
        "Answer: A\nAnswer: B\nAnswer: C\nAnswer: D\nAnswer: E",
    ],
    "an echo": ["{question}", "{options}", "Answer:\n{options}"],
    "a denial": [
        "{R} doesn't fit.",
        "We can eliminate {R}.",
        "Option {R} ({r}) is wrong.",
        "I can't say that the answer is {R}.",
        "Is it {R}?",
        "Answer: {R}\n\nHmm, scratch that.",
        "Answer: {R}\n\nOn second thought, {W}.",
    ],
    "a refusal": [
        "n/a",
        "Q&A",
        "I was going to say {R}, but I can't tell.",
        "None of these.",
        "No, I am unable to watch videos.",
        "No image is attached. Once it is, I will answer.",
        NOTES + "Answer: cannot be determined",
        "<think>The answer is {R}, unless",
    ],
}


def scores_of(form, ask):
    """For every letter, with the item in one lexicon and the reply in either."""
    values = VALUES[ask].split()
    for letter, lexicon in product(replies.LETTERS[: len(values)], PROMPTS):
        question, worded = (
            item(ask, VALUES[ask], lexicon=each, letter=letter) for each in ("mario", lexicon)
        )
        texts = dict(zip(replies.LETTERS, worded["options"], strict=False))
        other = "B" if letter == "A" else "A"
        options = "\n".join(f"{each}. {text}" for each, text in texts.items())
        words = {"R": letter, "W": other, "r": texts[letter], "w": texts[other], "options": options}
        yield mariogen.score(form.format(**words, question=question["question"]), question)


@pytest.mark.parametrize("kind", RIGHT | WRONG)
def test_a_form_of_reply_scores_the_same_for_every_letter_ask_and_lexicon(kind):
    cases = product((RIGHT | WRONG)[kind], VALUES)
    assert [case for case in cases if set(scores_of(*case)) != {float(kind in RIGHT)}] == []


def test_a_firmer_sentence_wins_wherever_it_stands():
    question = item("target", "goomba plant spiky", "Which enemy did Mario kill?")
    weakest_first = [
        "- {}",
        "A {} walks in.",
        "He kills a {} on the way.",
        "Mario killed a {}.",
        "The victim is a **{}**.",
        "It was a {}.",
        "Answer: {}",
    ]
    for weak, firm in combinations(weakest_first, 2):
        for first, second in permutations([weak.format("plant"), firm.format("goomba")]):
            reply = f"{first}\nThe clip is brief.\n{second}\nIt goes quickly."
            assert mariogen.score(reply, question) == 1, reply


def test_a_letter_earns_nothing_where_no_options_were_shown():
    question = item("target", "goomba plant")
    for reply, expected in (("B", 0), ("Answer: (B)", 0), ("Answer: A goomba", 1), ("goomba", 1)):
        assert mariogen.score(reply, question, open_ended=True) == expected
        assert mariogen.score(reply, question | {"open_ended": True}) == expected
    assert mariogen.score("B", question | {"open_ended": False}) == 1


@pytest.mark.parametrize("lexicon", PROMPTS)
def test_a_prompt_asks_for_a_last_line_and_earns_nothing_when_echoed(folder, lexicon):
    questions = mariogen.load(folder).questions(split="test")[::20]
    for question, options in product(questions, (True, False)):
        prompt = PROMPTS[lexicon].question(question, options=options)
        assert "Answer: …" in prompt.splitlines()[-1]
        for echo in (prompt, prompt.splitlines()[-1], prompt.rpartition("\n")[0], PROMPTS[lexicon].rules):
            assert mariogen.score(echo, question, open_ended=not options) == 0, echo


@pytest.mark.parametrize("lexicon", PROMPTS)
@pytest.mark.parametrize("ask", ASKS)
def test_every_answer_is_read_as_itself_even_when_it_is_no_option(ask, lexicon):
    prompts, tokens = PROMPTS[lexicon], ASKS[ask].tokens or list(map(ASKS[ask].token, range(64)))
    values = [
        number for number, token in enumerate(tokens) if token not in ("", "none", "die", "hurt", "appear")
    ]
    values = [number for number in values if ask != "origin" or tokens[number].startswith("kill")]
    question = {"ask": ask, "question": "", "value": tokens[-1], "options": [], "option_values": []}
    for number in values:
        for reply in (tokens[number], f"I think: {ASKS[ask].say(prompts.wording, number)}."):
            assert replies.read(reply, question, [prompts.names]) == tokens[number], reply


def test_the_readers_families_are_the_games():
    families = (english.ENEMIES, english.ITEMS, english.BLOCKS)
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


def test_the_first_lexicon_wins_a_clash():
    question = item("target", "goomba plant") | {"options": [], "option_values": []}
    first, second = {"goomba": "rocket"}, {"plant": "rocket"}
    assert replies.read("a rocket", question, [first, second]) == "goomba"
    assert replies.read("a rocket", question, [second, first]) == "plant"
    assert mariogen.score("a rocket", question, first) == mariogen.score("a brown blob", question, first) == 1


def test_options_in_unknown_words_are_read_by_their_text():
    question = item("cause", "jump_hill shoot_air") | {"options": ["il a tiré", "il a sauté"]}
    assert [mariogen.score(f"Answer: Il a {verb}.", question) for verb in ("sauté", "tiré")] == [1, 0]


def chat(*contents):
    return [
        {"role": role, "content": each} for role, each in zip(("user", "assistant"), contents, strict=False)
    ]


def test_a_reply_need_not_be_text():
    question = item("count", "3 2 4")
    parts = [{"type": "thinking", "thinking": "2"}, {"type": "text", "text": "B"}]
    right = [3, 3.0, np.int64(3), b"\xffB", chat("2?", "B"), chat("", parts), chat("", "3")[1]]
    wrong = [None, [], 10**100_000, "3" * 100_000, -3, float("nan"), chat("B"), chat("B", None)]
    assert [mariogen.score(reply, question) for reply in right + wrong] == [1] * len(right) + [0] * len(wrong)
    assert mariogen.score([2, 0, 1], CASES[-1][0]) == 1
    assert mariogen.score("B", question | {"options": np.array(question["options"], object)}) == 1


@pytest.mark.parametrize(
    ("reply", "changes", "names", "cause"),
    [
        (object(), {}, None, "reply"),
        (["B", "C"], {}, None, "reply"),
        (chat("", 3), {}, None, "content"),
        ("B", {"value": 3}, None, "`value`"),
        ("B", {"question": None}, None, "`question`"),
        ("B", {"ask": "colour"}, None, "`ask`"),
        ("B", {"options": "abcd"}, None, "`options`"),
        ("B", {"options": ["goomba"]}, None, "each option"),
        ("B", {"open_ended": "false"}, None, "`open_ended`"),
        ("B", {}, ["goomba"], "`names`"),
        ("B", {}, {"goomba": None}, "`names`"),
    ],
)
def test_bad_input_is_refused_with_its_cause(reply, changes, names, cause):
    with pytest.raises(mariogen.InputError, match=cause):
        mariogen.score(reply, CASES[0][0] | changes, names)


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
    *("(", ")", ":", "?", ",", "or", "no", "wait", "because", "1", "from", "Answer:"),
]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8)).map(" ".join), st.sampled_from(CASES))
def test_any_text_gets_a_score(reply, case):
    assert mariogen.score(reply, case[0]) in (0.0, 1.0)


@pytest.mark.parametrize("piece", ["<answer>", r"\boxed{", r"\text{", "a ", "0", "_", "answer is "])
def test_a_reply_that_rambles_gets_nothing(piece):
    assert mariogen.score(piece * 50_000, CASES[0][0]) == 0.0


def test_scoring_imports_nothing_heavy():
    code = (
        f"import sys, mariogen; assert mariogen.score('B', {CASES[0][0]!r}) == 1;"
        "assert not {'numpy', 'pyarrow', 'pydantic', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
