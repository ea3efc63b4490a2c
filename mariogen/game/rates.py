"""Asking for more or less of an enemy or an event. A rate is 1 as usual, and from 0 to MAX_RATE."""

from collections.abc import Mapping
from types import MappingProxyType

Rates = Mapping[str, float]  # by the token of an enemy or an action; those left out are 1

USUAL: Rates = MappingProxyType({})
MAX_RATE = 10
