from collections import Counter

import pytest
from folders import broken_blocks, copy_of

import mariogen
from mariogen.evaluation.prompts import Prompts, prompts_of
from mariogen.evaluation.sampling import select
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings


@pytest.fixture(scope="module")
def data(folder):
    return mariogen.load(folder)


def ids(questions):
    return {item.id for item in questions}


@pytest.mark.parametrize("limit", [2, 7, 50, 51, 200, 333])
def test_a_sample_has_its_size_whole_pairs_and_whole_blocks(data, limit):
    sample = select(data, None, "test", limit)
    assert len(ids(sample)) == limit
    assert set(Counter(item.pair for item in sample if item.pair).values()) <= {2}
    assert broken_blocks(data, sample) <= 1


def test_a_sample_is_in_proportion(data):
    everything, sample = data.questions(), select(data, None, None, 1000)
    wanted, got = (
        Counter((q.subset, q.split, q.pair_kind or q.type) for q in each) for each in (everything, sample)
    )
    assert all(abs(got[stratum] - count * 1000 / len(everything)) < 5 for stratum, count in wanted.items())


def test_a_sample_is_fixed_and_lies_within_a_larger_one(data):
    sample = ids(select(data, ["NT", "HT"], "test", 60))
    assert sample == ids(select(data, ["ht", "nt"], "test", 60, lexicon="plain"))
    assert sample < ids(select(data, ["NT", "HT"], "test", 120))


def test_an_odd_limit_never_parts_a_pair(data):
    assert len(select(data, ["PAIRS"], "test", 11)) == 10


def test_a_frame_rate_drops_whole_blocks(data):
    seen = select(data, None, None, fps=3)
    assert 0 < len(seen) < len(data.questions())
    assert max(item.min_fps for item in seen) <= 3
    assert broken_blocks(data, seen) == 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"limit": 0}, "--limit"),
        ({"limit": 1}, "hold a pair"),
        ({"fps": 0.001}, "at 0.001 frames a second"),
        ({"fps": float("nan")}, "at nan frames a second"),
        ({"lexicon": "klingon"}, "Unknown lexicon"),
    ],
)
def test_bad_choices_are_named(data, given, cause):
    with pytest.raises(mariogen.InputError, match=cause):
        select(data, ["PAIRS"], "test", **given)


def test_a_lexicon_rewords_questions_and_prompts(data):
    before, after = (select(data, None, "test", 100, lexicon=name) for name in (None, "plain"))
    assert [item.option_values for item in before] == [item.option_values for item in after]
    prompts = prompts_of(data, "plain")
    text = " ".join(prompts[item.subset].rules + prompts[item.subset].question(item) for item in after)
    assert "brown blob" in text
    assert not any(name in text.lower() for name in ("mario", "goomba", "koopa"))


def test_storyboards_are_not_reworded(folder, tmp_path):
    build(path := copy_of(folder, tmp_path), ["STORYBOARD"], BuildSettings(size=20))
    assert len(select(mariogen.load(path), ["STORYBOARD"], None, 5, lexicon="mario")) == 5
    with pytest.raises(mariogen.InputError, match="build-qa --subset STORYBOARD --lexicon plain"):
        select(mariogen.load(path), ["STORYBOARD"], None, lexicon="plain")


def test_a_prompt_letters_its_options_and_the_rules_name_every_thing(data):
    item, prompts = data.questions("NT")[0], prompts_of(data)["NT"]
    assert prompts.question(item).splitlines()[:3] == [
        item.question,
        f"A. {item.options[0]}",
        f"B. {item.options[1]}",
    ]
    assert "A. " not in prompts.question(item, options=False)
    unnamed = {token for token, name in prompts.names.items() if name not in prompts.rules}
    assert unnamed <= {"item", "power_up", "pit", "beginning", "middle", "end"}


def test_a_user_may_replace_the_prompt():
    prompts = Prompts(BuildSettings(templates={"prompt.jinja": "[rules]\nWatch {{ hero }}."}))
    assert prompts.rules == "Watch Mario."
