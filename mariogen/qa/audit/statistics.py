"""The figures by which the MarioQA paper describes its set."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.clips import clips_of, events_inside
from mariogen.qa.log import Log


def statistics(log: Log, questions: pa.Table) -> dict[str, Any]:
    def distinct(*columns: str) -> pa.Table:
        return questions.select(columns).group_by(columns).aggregate([([], "count_all")])

    clips = questions.group_by(["episode", "begin", "end"]).aggregate([("id", "min")])
    clips = clips.rename_columns({"id_min": "id"})
    texts = pc.utf8_lower(distinct("question")["question"])
    words = pc.utf8_trim(pc.unique(pc.list_flatten(pc.utf8_split_whitespace(texts))), ",.?")
    types = distinct("type").sort_by("type").to_pydict()
    return {
        "questions": len(questions),
        **{f"{name} questions": count for name, count in zip(types["type"], types["count_all"], strict=True)},
        "distinct question-answer pairs": len(distinct("question", "answer")),
        "programs": len(distinct("program")),
        "answers": len(distinct("value")),
        "question words": len(pc.unique(words)),
        "clips": len(clips),
        "events a clip": round(len(events_inside(log, clips_of(log, clips))[0]) / len(clips), 1),
        "commonest answer, %": round(
            100 * pc.max(distinct("value")["count_all"]).as_py() / len(questions), 1
        ),
    }
