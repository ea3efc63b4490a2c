"""The legend in pieces, for pages that set its names as text and let its pictures wrap."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from typing import Any

from mariogen.render import guide
from mariogen.render.videos import png


def labelled_pictures(names: Mapping[str, str]) -> dict[str, list[dict[str, Any]]]:
    """By section, what `render.legend` shows: each picture's name, size and PNG in base64."""
    return {
        title: [{"name": names.get(token, token.replace("_", " "))} | each for token, each in section.items()]
        for title, section in _encoded().items()
    }


@cache
def _encoded() -> dict[str, dict[str, dict[str, Any]]]:
    return {
        title: {token: {"size": it.size, "png": b64encode(png(it)).decode()} for token, it in section.items()}
        for title, section in guide.sections().items()
    }
