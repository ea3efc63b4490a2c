"""pygame, without the banner and the signal handlers that come with importing it."""

import os
import sys

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

if "pygame" in sys.modules:
    import pygame  # someone else's, who may have a window open
else:
    import pygame

    pygame.quit()  # hands the signals back; surfaces need nothing initialised

__all__ = ["pygame"]
