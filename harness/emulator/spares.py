"""Games that have just been left. Starting a worker takes as long as emulating a day of Clerk, so the next
run of a study takes one over. It begins with a boot or a checkpoint, and either replaces the whole console.
"""

import atexit
import os
import threading

from harness.emulator.game import EmulatedGame

_KEPT_SECONDS = 5.0

_spares: dict[EmulatedGame, tuple[int, object]] = {}


def keep(game: EmulatedGame, kind: object) -> None:
    """`kind` is equal for games that can stand in for each other."""
    _spares[game] = os.getpid(), kind
    timer = threading.Timer(_KEPT_SECONDS, _close, [game, _spares[game]])
    timer.daemon = True
    timer.start()


def take(kind: object) -> EmulatedGame | None:
    """Of several threads, only the one whose `pop` succeeds gets a game."""
    for game, label in list(_spares.items()):
        if label == (os.getpid(), kind) and _spares.pop(game, None) is not None:
            return game
    return None


def _close(game: EmulatedGame, label: tuple[int, object]) -> None:
    if _spares.get(game) is label and label[0] == os.getpid() and _spares.pop(game, None) is not None:
        game.close()


@atexit.register
def _close_all() -> None:
    for spare in list(_spares.items()):
        _close(*spare)
