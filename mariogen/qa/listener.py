"""What a scene's commentary gives away to someone who hears it and doesn't watch."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from mariogen.qa.commentary import is_mentioned
from mariogen.qa.judge import Doubt
from mariogen.qa.log import Log
from mariogen.qa.program import CAUSAL_ASKS, Ask, token_of
from mariogen.qa.rerun import rerun
from mariogen.records import Array


def listener_scores(log: Log, questions: pa.Table) -> Array:
    """Each question's score if its program runs on the mentioned events, or chance if it gives no option."""
    run = rerun(_as_told(log), questions)
    # Where all the matches agree, the question would be a poor one, but it has an answer.
    answered = np.isin(run.verdicts["doubt"], (Doubt.NONE, Doubt.NEITHER_EASY_NOR_HARD))
    guesses = [
        token_of(Ask(ask), value) if sure else None
        for ask, value, sure in zip(run.programs["ask"], run.verdicts["value"], answered, strict=True)
    ]
    rows = zip(guesses, questions["value"].to_pylist(), questions["option_values"].to_pylist(), strict=True)
    return np.array(
        [guess == right if guess in options else 1 / len(options) for guess, right, options in rows]
    )


def _as_told(log: Log) -> Log:
    """An event that isn't mentioned matches nothing, and explains nothing."""
    counts = np.bincount(log.moments >> 32, minlength=len(log.episodes))
    told = np.concatenate(list(map(is_mentioned, log.episodes["play"].to_pylist(), counts)))
    told &= log.events["visible"]
    events = log.events.copy()
    events["signature"] *= told
    events["values"][:, CAUSAL_ASKS] *= told[events["roots"]] & told[events["cause"], None]
    return replace(log, events=events)
