"""The engine on a domain that is nothing like the game: hundreds of targets, events that last, and actors."""

import json
from collections import Counter, defaultdict
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from folders import grouped
from qa import plain

from mariogen.errors import InputError
from mariogen.pipeline.subsets import check_settings, subset_named
from mariogen.pipeline.workers import threads
from mariogen.qa.audit.findings import audit_subset
from mariogen.qa.log import Log
from mariogen.qa.settings import BuildSettings
from mariogen.qa.table import question_table
from mariogen.qa.text.wording import Wording
from mariogen.schema import SPLITS
from mariogen.schema.domain import Action, Domain, Pattern

THINGS = tuple(f"jar_{number}" for number in range(300))
COOKS = ("chef", "waiter", "porter", "baker", "guest")
VERBS = ("open", "wash", "stir", "lift")
COMMON = tuple(map(Pattern, (*VERBS, "chop")))
KITCHEN = Domain(
    actions={verb: Action(("target", "actor"), noun="thing") for verb in VERBS} | {"chop": Action()},
    arguments={"target": THINGS, "actor": COOKS},
    common=COMMON,
    references=(*COMMON, *(Pattern("lift", actor=cook) for cook in COOKS)),
    mark_frames=14,
)
NAMES = "\n".join(
    f'{token} = "{token.replace("_", " ")}"' for token in (*KITCHEN.nouns, "beginning", "middle", "end")
)
ASKED = {
    "target": "What did someone",
    "actor": "Who did",
    "count": "How often did someone",
    "third": "When did someone",
}
TEMPLATES = {
    "lexicons/kitchen.toml": f'hero = "someone"\n[names]\n{NAMES}',
    **{
        f"{verb}.jinja": "\n".join(
            [
                f"[happened]\n{{{{ actor or hero }}}} did a {verb}\n[happen]\n{{{{ actor or hero }}}} {verb}",
                *(
                    f"[{ask}{nearest}]\n{words} {verb} {{{{ nth }}}} {{{{ when }}}}?"
                    for ask, words in ASKED.items()
                    for nearest in ("", " nearest")
                ),
            ]
        )
        for verb in KITCHEN.actions
    },
}
CHOPS = {"questions": [{"ask": "count", "of": {"action": "chop"}}], "tiers": ["NT"], "clip_seconds": 60}
SETTINGS = BuildSettings(
    templates=TEMPLATES, lexicon="kitchen", size=1500, clip_seconds=10, subsets={"CHOPS": CHOPS}
)


def events_of(episode, random):
    for _ in range(100):  # some of these overlap
        frame = random.randrange(4000)
        who = {"target": random.choice(THINGS), "actor": random.choice(COOKS)}
        yield {
            "frame": frame,
            "end_frame": frame + random.randint(5, 30),
            "action": random.choice(VERBS),
            **who,
        }
    start = random.randrange(1000, 2000)
    for frame in range(start, start + 5 * random.randint(70, 75), 5):
        yield {"frame": frame, "end_frame": frame, "action": "chop", "target": None, "actor": None}


@pytest.fixture(scope="module")
def kitchen():
    random, logs = Random(0), defaultdict(list)
    for episode in range(150):
        for number, event in enumerate(sorted(events_of(episode, random), key=lambda event: event["frame"])):
            logs[episode].append(event | {"episode": episode, "event": number})
    episodes = [{"episode": n, "frames": 4100, "split": SPLITS[n % 3], "play": f"v{n}"} for n in logs]
    events = pa.Table.from_pylist([event for log in logs.values() for event in log])
    return Log.of(KITCHEN, pa.Table.from_pylist(episodes), events), logs


@pytest.mark.parametrize("name", ["NT", "ET", "HT", "CHOPS"])
def test_its_questions_are_right_and_balanced(kitchen, name):
    (log, logs), wording = kitchen, Wording(KITCHEN, SETTINGS)
    check_settings(KITCHEN, SETTINGS)
    subset = subset_named(name, KITCHEN, SETTINGS)
    with threads(1) as executor:
        table = question_table(subset.draft(log, executor), wording)
    items = table.to_pylist()
    for item in items:
        shown = [
            e | {"visible": True, "trace": e["end_frame"] - e["frame"] + 14} for e in logs[item["episode"]]
        ]
        value, _, evidence = plain.read(json.loads(item["program"]), shown, item["begin"], item["end"])
        assert (value, evidence) == (item["value"], item["evidence"])
    uneven = [
        max(Counter(i["value"] for i in block).values()) * len(block[0]["options"]) != len(block)
        for block in grouped(items, "split", "question", "options")
    ]
    assert sum(uneven) <= 2 * len(SPLITS)  # only a last block may be cut
    assert not list(subset.faults(log, table, wording))
    assert not any(finding.leaks for finding in audit_subset(log, name, table))

    values = {item["value"] for item in items}
    if name == "CHOPS":
        assert np.array(list(values), int).max() > 70
    else:
        assert len(values & set(THINGS)) > 128 and set(COOKS) <= values


def test_events_keep_their_own_numbers_and_causes():
    rows = [(5, 30, None), (5, 10, 30), (6, 10, None), (6, 30, 10)]
    alike = {"frame": 0, "action": "chop", "target": None, "actor": None}
    events = [alike | dict(zip(("episode", "event", "cause"), row, strict=True)) for row in rows]
    log = Log.of(KITCHEN, pa.table({"episode": [5, 6]}), pa.Table.from_pylist(events))
    assert log.events[["number", "cause"]].tolist() == [(30, -1), (10, 0), (10, -1), (30, 2)]
    assert len(set(log.events["object"])) == len(rows)


def test_a_subset_that_the_domain_cannot_fill_says_so():
    with pytest.raises(InputError, match="STORY has nothing to ask"):
        _ = subset_named("STORY", KITCHEN, SETTINGS).catalogue
