"""The registry of asks. Each file here defines one, and is found by being here."""

import inspect
import pkgutil
from functools import lru_cache
from importlib import import_module

from mariogen.qa.asks.base import Ask
from mariogen.schema.domain import Domain


@lru_cache(maxsize=8)
def asks_of(domain: Domain) -> dict[str, Ask]:
    """By name, all that can be asked in a domain."""
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    kinds = dict.fromkeys(
        kind for module in modules for _, kind in inspect.getmembers(module, inspect.isclass)
    )
    return {ask.name: ask for kind in kinds if issubclass(kind, Ask) for ask in kind.all_in(domain)}
