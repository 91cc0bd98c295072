"""Storing a large state that changes little, so that its unchanged parts take no more disk.

A piece ends where its own bytes say so. An insertion therefore moves no boundary but the nearest.
"""

from harness.record.writer import Writer

_LEAST = 2 << 10
_MOST = 64 << 10
_HEAD = 64
# A piece ends where a hash of the next eight bytes falls below this: once in 8,192 bytes.
_RARE = 1 << (64 - 13)
_MIXER = 0x9E3779B97F4A7C15


class Pieces:
    """It holds the latest state, whose pieces are found again by comparing, at no cost of hashing."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._latest: dict[str, bytes] = {}

    def store(self, state: bytes) -> tuple[str, ...]:
        # The last piece was ended by the state's end, and not by its bytes.
        known = {piece[:_HEAD]: (name, piece) for name, piece in list(self._latest.items())[:-1]}
        names, self._latest, start = [], {}, 0
        while start < len(state):
            name, piece = known.get(state[start : start + _HEAD], ("", b""))
            if not name or not state.startswith(piece, start):
                piece = _first_piece(state[start : start + _MOST])
                name = self._writer.store_checkpoint(piece)
            names.append(name)
            self._latest[name] = self._latest.pop(name, piece)
            start += len(piece)
        return tuple(names)

    def read(self, names: tuple[str, ...]) -> bytes:
        self._latest = {name: self._latest.get(name) or self._writer.read_checkpoint(name) for name in names}
        return b"".join(self._latest[name] for name in names)


def _first_piece(data: bytes) -> bytes:
    import numpy as np

    if len(data) < _LEAST + 8:
        return data
    words = np.ndarray(len(data) - _LEAST - 7, "<u8", data, _LEAST, strides=(1,))
    # Zeros, which pad many formats, must not hash to zero.
    is_end = ~words * np.uint64(_MIXER) < _RARE
    first = int(is_end.argmax())
    return data[: _LEAST + first + 8] if is_end[first] else data
