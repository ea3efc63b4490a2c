"""The registry of asks. Each file here defines one, and is found by being here."""

import pkgutil
from functools import lru_cache
from importlib import import_module

from mariogen.qa.asks.base import Ask
from mariogen.schema.domain import Domain


@lru_cache(maxsize=8)
def asks_of(domain: Domain) -> dict[str, Ask]:
    """By name, all that can be asked in a domain. A file offers its own through a function `asks`."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "base"]
    return {ask.name: ask for name in names for ask in import_module(f"{__name__}.{name}").asks(domain)}
