"""What the rest of the harness knows of a console. Importing this loads no emulator."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from harness.errors import HarnessError

Console = Literal["gb", "gbc", "gba"]
Frames = Annotated[int, Meta(ge=0, le=3600)]
Scale = Annotated[int, Meta(ge=1, le=8)]

DIRECTIONS = ("up", "down", "left", "right")
_GAME_BOY_BUTTONS = ("a", "b", "start", "select", *DIRECTIONS)
BUTTONS: dict[Console, tuple[str, ...]] = {
    "gb": _GAME_BOY_BUTTONS,
    "gbc": _GAME_BOY_BUTTONS,
    "gba": (*_GAME_BOY_BUTTONS, "l", "r"),
}
SCREEN_SIZES: dict[Console, tuple[int, int]] = {"gb": (160, 144), "gbc": (160, 144), "gba": (240, 160)}
CONSOLE_NAMES: dict[Console, str] = {"gb": "Game Boy", "gbc": "Game Boy Color", "gba": "Game Boy Advance"}


class Messages(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a message or a jingle on a still picture is waited out. `settling.py` explains the fields."""

    still_frames: Frames
    line_pixels: Annotated[int, Meta(ge=1, le=240)]
    max_frames: Frames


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
    # None does not settle between the presses of a list.
    settle_step_frames: Frames | None = None
    # None samples a still screen as often as a moving one.
    settle_still_sample_frames: Annotated[int, Meta(ge=1, le=60)] | None = None
    # None does not wait out messages.
    settle_messages: Messages | None = None
    # Frames that run before a turn's presses, as if the game had gone on while the player thought.
    idle_frames: Frames | None = None

    def most_frames(self, presses: int) -> int:
        """The most that so many presses can run, settling included."""
        settlings = 1 if self.settle_step_frames is None else presses
        settling = self.settle_max_frames
        if self.settle_messages:
            # The screen may begin to move in the last frame of that wait.
            settling += self.settle_messages.max_frames + self.settle_max_frames
        return (
            presses * (self.hold_frames + self.release_frames)
            + settlings * settling
            + (self.idle_frames or 0)
        )


# Stored runs were played with these, so they never change.
FIRST_CONTROLS = Controls(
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
STANDARD_CONTROLS = replace(
    FIRST_CONTROLS,
    settle_sample_frames=8,
    settle_step_frames=16,
    settle_still_sample_frames=40,
    settle_messages=Messages(still_frames=348, line_pixels=48, max_frames=3000),
)
# The picture is taken almost at once, so that what is in flight can be seen.
ACTION_CONTROLS = replace(FIRST_CONTROLS, hold_frames=8, release_frames=4, settle_max_frames=0)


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
