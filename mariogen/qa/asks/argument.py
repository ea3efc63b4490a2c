"""`target`, `means`, `place` and `actor`: that column of the selected event."""

from mariogen.arrays import Ints
from mariogen.qa.asks.base import Ask, EventAsk, Found
from mariogen.qa.log import Log
from mariogen.qa.programs.tree import Selection
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain, Pattern


class Argument(EventAsk):
    def __init__(self, domain: Domain, name: str) -> None:
        super().__init__(domain)
        self.name, self.tokens = name, ("", *domain.arguments[name])

    def fits(self, pattern: Pattern) -> bool:
        return (
            self.name in self.domain.actions[pattern.action].arguments and self.name not in pattern.tokens()
        )

    def column(self, log: Log) -> Ints:
        return log.words[self.name]

    def check(self, found: Found) -> None:
        self.require_dwell(found, self.name)

    def say(self, wording: Wording, value: int) -> str:
        return wording.lexicon.names[self.token(value)].name

    def nextqa_type(self, root: Selection) -> str:
        timeless = {"means": "CH", "place": "DL"}.get(self.name, "DO")
        return super().nextqa_type(root) if root.relation else timeless


def asks(domain: Domain) -> list[Ask]:
    return [Argument(domain, name) for name in domain.arguments]
