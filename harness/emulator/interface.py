"""What the rest of the harness knows of a console. Importing this loads no emulator."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from harness.errors import HarnessError

Console = Literal["gb", "gbc", "gba"]
Frames = Annotated[int, Meta(ge=0, le=3600)]
Scale = Annotated[int, Meta(ge=1, le=8)]

_GAME_BOY_BUTTONS = ("a", "b", "start", "select", "up", "down", "left", "right")
BUTTONS: dict[Console, tuple[str, ...]] = {
    "gb": _GAME_BOY_BUTTONS,
    "gbc": _GAME_BOY_BUTTONS,
    "gba": (*_GAME_BOY_BUTTONS, "l", "r"),
}
SCREEN_SIZES: dict[Console, tuple[int, int]] = {"gb": (160, 144), "gbc": (160, 144), "gba": (240, 160)}
CONSOLE_NAMES: dict[Console, str] = {"gb": "Game Boy", "gbc": "Game Boy Color", "gba": "Game Boy Advance"}


class Controls(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The part of a rule that the emulator obeys. `settling.py` explains the `settle_` fields."""

    scale: Scale
    boot_frames: Annotated[int, Meta(ge=2, le=36_000)]
    hold_frames: Annotated[int, Meta(ge=1, le=600)]
    release_frames: Annotated[int, Meta(ge=1, le=600)]
    settle_max_frames: Frames
    settle_sample_frames: Annotated[int, Meta(ge=1, le=60)]
    settle_motion_frames: Frames
    settle_pause_frames: Frames
    settle_large_percent: Annotated[int, Meta(ge=0, le=100)]
    settle_cell_pixels: Literal[4, 8, 16]


STANDARD_CONTROLS = Controls(
    scale=2,
    boot_frames=600,
    hold_frames=10,
    release_frames=6,
    settle_max_frames=300,
    settle_sample_frames=4,
    settle_motion_frames=12,
    settle_pause_frames=40,
    settle_large_percent=12,
    settle_cell_pixels=8,
)


class Step(Struct, frozen=True):
    """One thing done to a game.

    `boot` switches it on, varied by `seed`. `press` presses `buttons`, or waits if there are none.
    `reseed` varies the randomness of a game in progress by `seed`. `look` runs no frame, and takes
    the picture again at the scale of `controls`.
    """

    kind: Literal["boot", "press", "reseed", "look"]
    controls: Controls
    buttons: tuple[str, ...] = ()
    seed: int = 0


class Screen(Struct, frozen=True):
    """What a step led to. `frame` is a hash of the pixels, as 32 hex digits."""

    frame: str
    frames: int
    settled: bool


class RomInfo(Struct, frozen=True, kw_only=True):
    """A ROM, as a run records it. `name` is a file name without its folder."""

    name: str
    sha256: Annotated[str, Meta(pattern=r"\A([0-9a-f]{64})?\Z")]
    console: Console
    title: str = ""
    code: str = ""
    bundled: bool = False


class CoreInfo(Struct, frozen=True, kw_only=True):
    """An emulator core, as a run records it. PyBoy has no single library file to hash."""

    name: Literal["pyboy", "mgba"]
    version: str
    sha256: str | None = None


class EmulatorError(HarnessError):
    """The core hung or crashed, and its worker is gone."""
