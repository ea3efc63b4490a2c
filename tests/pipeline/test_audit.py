import pyarrow as pa
import pytest
from folders import rows

import mariogen
from mariogen.pipeline.checks import audit
from mariogen.schema.question import SCHEMA


def skew_answers(items):
    return [item for i, item in enumerate(items) if item["value"] == "1" or i % 8 == 0]


def name_the_answer(items):
    return [item | {"question": f"{item['question']} {item['value']}"} for item in items]


def put_the_answer_first(items):
    return [
        item | {"options": sorted(item["options"], key=lambda o: o != item["answer"]), "answer_index": 0}
        for item in items
    ]


def tie_counts_to_length(items):
    counts = [item for item in items if item["type"] == "count"]
    return [item | {"end": item["begin"] + 72 - int(item["value"])} for item in counts]


def audited(folder, items):
    return audit(mariogen.load(folder), {"NT": pa.Table.from_pylist(items, SCHEMA)})


def test_built_sets_have_no_leak_but_are_too_small_to_judge(folder):
    data = mariogen.load(folder)
    result = audit(data, {name: data.questions(name).table for name in data.subsets})
    assert result.leaks() == []
    assert result.too_small() == data.subsets
    assert result.findings["ET"][0].careless["log, ignoring the reference"].mean == 100
    assert result.findings["HT"][0].careless["log, ignoring the reference"].mean < 70


@pytest.mark.parametrize(
    ("plant", "catches", "misses"),
    [
        (skew_answers, "commonest answer", None),
        (name_the_answer, "question", "options"),
        (put_the_answer_first, "options", "question"),
        (tie_counts_to_length, "question and length", "question"),
    ],
)
def test_a_planted_leak_is_caught_by_its_guesser(folder, plant, catches, misses):
    result = audited(folder, plant(rows(folder, "qa/NT")))
    leaks = {name for finding in result.findings["NT"] for name in finding.leaks}
    assert catches in leaks and misses not in leaks


def test_a_set_without_a_test_split_is_too_small(folder):
    result = audited(folder, [item for item in rows(folder, "qa/NT") if item["split"] == "train"])
    assert (result.too_small(), result.leaks()) == (["NT"], [])
