"""Reading a game's memory, for the referee alone. The player's side may not import this."""

from collections.abc import Sequence

from harness.emulator.game import EmulatedGame


def read_memory(game: EmulatedGame, spans: Sequence[tuple[int, int]]) -> list[bytes]:
    """The bytes of each `(bus address, length)`, or b"" for a span that is not wholly in work or high RAM.

    On the Game Boy Color, `bank << 16 | address` names a bank of 0xD000-0xDFFF whichever is mapped,
    and a plain address means bank 1.
    """
    return game._worker.ask(list[bytes], "read", spans)
