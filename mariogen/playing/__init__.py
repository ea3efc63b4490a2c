"""Recording play that comes from outside: from a keyboard, or from a function of your own."""

from mariogen.playing.functions import Keys, Thing, View, record

__all__ = ["Keys", "Thing", "View", "record"]
