"""Playing by hand, in a window."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from mariogen import game
from mariogen.arrays import Pixels
from mariogen.errors import InputError
from mariogen.pipeline.recorded.archive import Recorder, archive
from mariogen.pipeline.simulation import Simulation
from mariogen.playing.functions import Keys, View
from mariogen.progress import say
from mariogen.records import HEIGHT, WIDTH
from mariogen.render.quiet import pygame
from mariogen.schema import FPS
from mariogen.vocabulary import Outcome

HELP = (
    "Move: arrows or A D     Jump: space, up, W or Z     Run, shoot, carry: shift or X",
    "Pause: P     Next level: N     Save and quit: Esc",
)
LINE = 11  # the height of a line of text, before scaling
FOOT = (1 + len(HELP)) * LINE + 4
INK, FAINT_INK, PAPER = "white", "gray65", "gray10"
SCREENLESS_DRIVERS = ("offscreen", "dummy")
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

MOST_FRAMES = 10 * 60 * FPS
HEADLINES = {Outcome.FINISHED: "Finished!", Outcome.DIED: "Mario died.", Outcome.STOPPED: "A new level."}


class Command(Enum):
    GO = auto()  # a key to move or jump went down
    PAUSE = auto()
    LEAVE = auto()  # the window lost the keyboard
    NEXT = auto()
    QUIT = auto()


# By position, so that WASD is where it should be on any keyboard.
CONTROLS = {
    **dict.fromkeys((pygame.KSCAN_LEFT, pygame.KSCAN_A), Keys.LEFT),
    **dict.fromkeys((pygame.KSCAN_RIGHT, pygame.KSCAN_D), Keys.RIGHT),
    **dict.fromkeys((pygame.KSCAN_SPACE, pygame.KSCAN_UP, pygame.KSCAN_W, pygame.KSCAN_Z), Keys.JUMP),
    **dict.fromkeys((pygame.KSCAN_LSHIFT, pygame.KSCAN_RSHIFT, pygame.KSCAN_X), Keys.RUN),
}
COMMANDS = {pygame.K_p: Command.PAUSE, pygame.K_n: Command.NEXT, pygame.K_ESCAPE: Command.QUIT}


class Window:
    """Shows frames with a caption under them, and reads the keyboard."""

    def __init__(self, scale: int) -> None:
        self._scale = scale
        self._screen = pygame.display.set_mode((WIDTH * scale, (HEIGHT + FOOT) * scale))
        pygame.display.set_caption("mariogen")
        pygame.key.stop_text_input()  # or a held letter could bring up a menu of accents
        self._font = pygame.font.Font(None, LINE * scale)
        self._clock = pygame.Clock()
        self._down: set[int] = set()

    def read(self) -> tuple[Keys, set[Command]]:
        """The keys for the next frame, and the commands since the last one."""
        commands, struck = set[Command](), set[int]()
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                commands.add(Command.QUIT)
            elif event.type == pygame.WINDOWFOCUSLOST:
                commands.add(Command.LEAVE)
            elif event.type == pygame.KEYUP:
                self._down.discard(event.scancode)
            elif event.type == pygame.KEYDOWN and event.key in COMMANDS:
                commands.add(COMMANDS[event.key])
            elif event.type == pygame.KEYDOWN:
                self._down.add(event.scancode)
                struck.add(event.scancode)
        if any(CONTROLS.get(code, Keys.RUN) != Keys.RUN for code in struck):
            commands.add(Command.GO)
        # A tap between two frames counts too.
        return Keys(sum({CONTROLS.get(code, Keys.NONE) for code in self._down | struck})), commands

    def show(self, frame: Pixels, status: str, banner: Sequence[str] = ()) -> None:
        """Show a frame, and wait until the next is due."""
        picture = pygame.image.frombuffer(frame.tobytes(), (WIDTH, HEIGHT), "RGB")
        self._screen.fill(PAPER)
        self._screen.blit(pygame.transform.scale_by(picture, self._scale), (0, 0))
        self._write([status], HEIGHT + 2, INK)
        self._write(HELP, HEIGHT + 2 + LINE, FAINT_INK)
        if banner:
            box = (WIDTH // 4, HEIGHT // 4 - 4, WIDTH // 2, len(banner) * LINE + 8)
            self._screen.fill(PAPER, [side * self._scale for side in box])
            self._write(banner, HEIGHT // 4, INK)
        pygame.display.flip()
        self._clock.tick(FPS)

    def _write(self, lines: Sequence[str], top: int, colour: str) -> None:
        for number, line in enumerate(lines):
            text = self._font.render(line, True, colour)
            middle = WIDTH * self._scale / 2, (top + (number + 0.5) * LINE) * self._scale
            self._screen.blit(text, text.get_rect(center=middle))


@contextmanager
def open_window(scale: int | None) -> Iterator[Window]:
    """While it is open, Ctrl-C and the like close it as its button does, and so never break into a save."""
    _start_display()
    handlers = {each: signal.signal(each, _ask_to_close) for each in STOP_SIGNALS}
    try:
        yield Window(scale or _largest_scale())
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        pygame.display.quit()


def _ask_to_close(*_: object) -> None:
    pygame.event.post(pygame.Event(pygame.QUIT))


def _start_display() -> None:
    try:
        pygame.display.init()
    except pygame.error as error:
        raise InputError(f"Playing needs a display: {error}.") from error
    if pygame.display.get_driver() in SCREENLESS_DRIVERS and "SDL_VIDEODRIVER" not in os.environ:
        raise InputError("Playing needs a display, and none was found. `mariogen simulate` needs none.")
    pygame.font.init()


def _largest_scale() -> int:
    """With room for a title bar and a task bar."""
    width, height = pygame.display.get_desktop_sizes()[0]
    return max(min(width // WIDTH, int(0.9 * height) // (HEIGHT + FOOT)), 1)


def play(path: Path, simulation: Simulation, name: str, scale: int | None = None) -> list[int]:
    """Record level after level until the window is closed, and return the episodes' numbers."""
    with open_window(scale) as window, archive(path) as store:
        say("Loading the game (the first time, compiling it takes a while)")
        recorder, headline = Recorder(store, simulation, name), "Ready."
        for turn in recorder.turns():
            session = game.Session(turn.level, turn.seed, MOST_FRAMES)
            status = f"Level: {turn.level.name}     Episodes saved: {len(recorder.saved)}"
            try:
                goes_on = _play_level(window, session, status, headline)
            finally:
                if session.frames > 1:  # he began it
                    recorder.save(turn, session.finish())
            if not goes_on:
                break
            headline = HEADLINES[session.outcome]
    return recorder.saved


def _play_level(window: Window, session: game.Session, status: str, headline: str) -> bool:
    """Play until the episode ends, and say whether another is wanted. Nothing is recorded in a pause."""
    pause: str | None = headline
    while not session.is_over:
        banner = (pause, "Move or jump to play.") if pause else ()
        window.show(View(session.scenes).pixels(), status, banner)
        keys, commands = window.read()
        if commands & {Command.QUIT, Command.NEXT}:
            return Command.QUIT not in commands
        if pause and commands & {Command.GO, Command.PAUSE}:
            pause = None
        elif commands & {Command.PAUSE, Command.LEAVE}:
            pause = pause or "Paused."
        if not pause:
            session.step(keys)
    return True
