"""What a subset calls things, so that the page speaks as its questions do."""

from typing import Any

from mariogen.annotations import HERO_NAME
from mariogen.evaluation.prompts import Prompts
from mariogen.qa.program import Ask, Pattern, tokens_of
from mariogen.qa.wording import sentence


class Words(Prompts):
    def answer(self, value: str) -> str:
        """A model may give a value of any ask. What is no value, such as an order of keyframes, stays."""
        for ask in Ask:
            if value in tokens_of(ask)[1:]:  # the first stands for none
                return self.wording.answer(ask, tokens_of(ask).index(value))
        return value

    def character(self, token: str) -> str:
        return self.wording.lexicon.hero if token == HERO_NAME else self.names[token]

    def caption(self, event: dict[str, Any]) -> str:
        """Of a row of the events table."""
        pattern = Pattern.from_tokens(
            {name: event[name] for name in ("action", "target", "means") if event[name]}
        )
        where = f" ({self.wording.lexicon.names[event['place']].phrase})" if event["place"] else ""
        return sentence(self.wording.phrases(pattern, 0)["happened"] + where)
