"""What a subset calls things, so that the page speaks as its questions do."""

from typing import Any

from mariogen.annotations import HERO_NAME
from mariogen.evaluation.prompts import Prompts
from mariogen.qa.text.wording import sentence
from mariogen.schema.domain import Pattern


class Words(Prompts):
    def answer(self, value: str) -> str:
        """A model may give a value of any ask. What is no value, such as an order of keyframes, stays."""
        for ask in self.wording.asks.values():
            if value and value in ask.tokens:
                return ask.say(self.wording, ask.value(value))
        return value

    def character(self, token: str) -> str:
        return self.wording.lexicon.hero if token == HERO_NAME else self.names[token]

    def caption(self, event: dict[str, Any]) -> str:
        """Of a row of the events table."""
        pattern = Pattern(event["action"], target=event["target"] or "", means=event["means"] or "")
        told = self.wording.happening(pattern, event["place"] or "", 0)
        return sentence(told["happened"] + (f" ({told['where']})" if told["where"] else ""))
