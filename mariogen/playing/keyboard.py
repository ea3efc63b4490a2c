"""Playing by hand."""

from pathlib import Path

from mariogen import game
from mariogen.pipeline.recorded.archive import Recorder, archive
from mariogen.pipeline.simulation import Simulation
from mariogen.playing.view import View
from mariogen.playing.window import Command, Window, open_window
from mariogen.progress import say
from mariogen.vocabulary import FPS, Outcome

MOST_FRAMES = 10 * 60 * FPS
HEADLINES = {Outcome.FINISHED: "Finished!", Outcome.DIED: "Mario died.", Outcome.STOPPED: "A new level."}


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
