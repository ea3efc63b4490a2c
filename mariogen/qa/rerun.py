"""Running stored questions' programs on the log again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.errors import InputError
from mariogen.qa.clips import make_clips
from mariogen.qa.columns import codes_of
from mariogen.qa.evidence import Evidence
from mariogen.qa.judge import verdicts_on
from mariogen.qa.log import Log
from mariogen.qa.program import PROGRAM, Program
from mariogen.records import Array


def clips_of(log: Log, questions: pa.Table) -> Array:
    rows = np.asarray(pc.index_in(questions["episode"], log.episodes["episode"]).fill_null(-1))
    begin, end = np.asarray(questions["begin"]), np.asarray(questions["end"])
    outside = (rows < 0) | (begin < 0) | (begin >= end) | (end > log.frames[rows])
    if outside.any():
        raise InputError(
            f"question {questions['id'][outside.argmax()]}: its clip is not in the recorded play"
        )
    return make_clips(log, rows, begin, end)


def rerun(log: Log, questions: pa.Table) -> Evidence:
    codes, texts = codes_of(questions["program"])
    records = np.empty(len(texts), PROGRAM)
    for code, text in enumerate(texts):
        try:
            records[code] = Program.from_json(text).record()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"question {questions['id'][(codes == code).argmax()]}: unreadable program"
            ) from error
    clips, programs = clips_of(log, questions), records[codes]
    return Evidence(log, clips, programs, verdicts_on(log.events, clips, programs))
