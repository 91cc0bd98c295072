"""How a seed reaches a game."""

MAX_IDLE_FRAMES = 600

_MARK = b"COURIER-SEED"


def takes_seed(rom: bytes) -> bool:
    return _MARK in rom[:-4]


def with_seed(rom: bytes, seed: int) -> bytes:
    """A ROM that `takes_seed`, with the seed in the four bytes after its mark."""
    at = rom.index(_MARK) + len(_MARK)
    return rom[:at] + (seed % 2**32).to_bytes(4, "little") + rom[at + 4 :]


def idle_frames(seed: int) -> int:
    """Other games draw their randomness from timing, so a seed is a wait."""
    return (seed - 1) % MAX_IDLE_FRAMES + 1 if seed else 0
