"""Recording play that comes from outside: from a keyboard, or from a function of your own."""

from mariogen.playing.functions import record
from mariogen.playing.view import Keys, Thing, View

__all__ = ["Keys", "Thing", "View", "record"]
