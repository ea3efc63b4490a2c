import contextlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mariogen import InputError
from mariogen.evaluation.scoring import predictions
from mariogen.evaluation.scoring.predictions import Prediction, read_predictions

ROWS = [{"id": "q1", "prediction": "red koopa, I think"}, {"id": "q2", "prediction": 3}]
EXPECTED = {"q1": Prediction("red koopa, I think"), "q2": Prediction("3")}
CLEAN = {
    "jsonl": "\n".join(map(json.dumps, ROWS)),
    "array": json.dumps(ROWS, indent=1),
    "object": json.dumps({"q1": "red koopa, I think", "q2": {"prediction": 3}}),
    "capitals": json.dumps([{"ID": row["id"].upper(), "Prediction": row["prediction"]} for row in ROWS]),
    "csv": 'id,prediction\nq1,"red koopa, I think"\nq2,3',
    "semicolons": "Prediction;ID;note\nred koopa, I think;q1\n;;\n3;q2;x",
    "tabs": "id\tprediction\nq1\tred koopa, I think\nq2\t3",
    "titled": 'My run,\n,"id", "prediction"\n0,q1, "red koopa, I think"\n1,q2,3',
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("prédictions à moi") / "my file.txt"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_predictions(path)

    return read


@pytest.mark.parametrize("text", CLEAN.values(), ids=CLEAN)
def test_every_layout_reads_the_same_however_it_is_saved(read, text):
    assert read(text).by_id == EXPECTED
    assert read("\ufeff\r\n" + text.replace("\n", "  \r\n\r\n") + " \r\n").by_id == EXPECTED


def test_parquet_is_read(tmp_path):
    path = tmp_path / "run.parquet"
    pq.write_table(pa.table({"id": ["q1"], "prediction": ["red_koopa"], "span": [[1.0, 2.0]]}), path)
    assert read_predictions(path).by_id == {"q1": Prediction("red_koopa", (1, 2))}
    path.write_text("id,prediction")
    with pytest.raises(InputError, match="as Parquet"):
        read_predictions(path)


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "q1", "prediction": "B", "span": [0, 1.5]}',
        '{"id": "q1", "prediction": "B", "start": 0, "end": 1.5}',
        'id,prediction,span\nq1,B,"[0, 1.5]"',
        "id;prediction;start;end\nq1;B;0;1,5",
    ],
)
def test_a_span_is_read(read, text):
    assert read(text).by_id == {"q1": Prediction("B", (0, 1.5))}


@pytest.mark.parametrize(
    "text",
    [
        *(f"id,prediction,start,end\nq1,B,{cells}" for cells in ("NA,NA", ",", "1.5,", ",2", "1.5")),
        *(f'id,prediction,span\nq1,B,"{cell}"' for cell in ("", " ", "[]", "[1.5, ]", "[null, null]")),
        '{"id": "q1", "prediction": "B", "start": 1}',
    ],
)
def test_a_span_or_half_of_one_may_be_absent(read, text):
    assert read(text).by_id == {"q1": Prediction("B")}


def test_repeats_are_named_and_earn_nothing_if_they_differ(read):
    found = read("id,prediction\nq1,A\nq1,A\nq2,A\nq2,B\nq2,A\nq3,")
    assert found.repeated == ["q1", "q2"]
    assert [each.reply for each in found.by_id.values()] == ["A", "", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "one column named id"),
        ("id,answer\nq1,A", "one named prediction"),
        ("id,prediction,prediction\nq1,A,B", "one named prediction"),
        ("id,prediction", "no predictions"),
        ("id,prediction\nq1,goomba, plant", "line 2: more cells"),
        ('id,prediction\nq1,"goomba\nq2,plant', "line 2: a quote is never closed"),
        ("id,prediction\n,goomba", "line 2: each record needs an id"),
        ('{"id": "q1", "prediction": "A"}\n{"id": "q2", "pre', "line 2: this isn't JSON"),
        ('{"id": "q1", "prediction": "A"}\n\n{"id": "q2"}', "line 3: each record"),
        ('[{"id": "q1", "prediction": {"a": 1}}]', "record 1: expected text"),
        ('{"id": "q1", "prediction": "A", "span": [2, 1]}', "a span is"),
        ('{"id": "q1", "prediction": "A", "span": 5}', "a span is"),
        pytest.param("[" * 100_000, "too deep", id="deep"),
        ("id,prediction\nq1,A".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_fault_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_file_beyond_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(predictions, "MAX_FILE_BYTES", 20)
    with pytest.raises(InputError, match="limit of 20 bytes"):
        read(CLEAN["csv"])


KEYS = st.sampled_from(
    ["id", "ID", "prediction", "span", "start", "end", "cut_off", "input", "request", "q1"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=8,
)
RECORDS = st.fixed_dictionaries({"id": st.just("q1"), "prediction": VALUES}, optional={"span": VALUES})
PIECES = st.sampled_from([*CLEAN.values(), *',;"\n\r\t\0[]{}', "id", "prediction,span", "1e999"])
FILES = (
    st.binary(max_size=40)
    | st.lists(PIECES).map("".join)
    | st.lists((VALUES | RECORDS).map(json.dumps), max_size=3).map("\n".join)
)


@settings(max_examples=300)
@given(FILES)
def test_any_file_is_read_or_refused(read, content):
    with contextlib.suppress(InputError):
        for id, (reply, span, *_) in read(content).by_id.items():
            assert id and isinstance(reply, str) and (span is None or 0 <= span[0] <= span[1])
