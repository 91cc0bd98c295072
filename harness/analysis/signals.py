"""The audit's detectors, run live for the sculptor's gate."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from harness.analysis.notes.findings import counted
from harness.analysis.notes.losses import is_collapse
from harness.analysis.notes.revivals import Revivals
from harness.analysis.notes.tracker import Tracker
from harness.analysis.stalls import DESCRIPTIONS, StallDetector
from harness.sculptor.policy import GATE_VERSION, SignalKind


class Signal(Struct, frozen=True):
    """Something that holds at `turn`, and has held `since` that turn."""

    kind: SignalKind
    turn: int
    since: int
    text: str


class Signals:
    """The same inputs give the same signals. Neither time per turn nor memory grows with the run."""

    def __init__(self, read_png: Callable[[str], bytes], version: int = GATE_VERSION) -> None:
        self._stalls = StallDetector(read_png, version)
        self._tracker, self._revivals = Tracker(), Revivals()

    def observe(self, turn: int, frame: str | None, buttons: Sequence[str], notes: str) -> list[Signal]:
        """`frame` was shown, `buttons` were pressed, and `notes` stand after the turn."""
        signals = []
        if stall := self._stalls.observe(turn, frame, buttons, notes):
            signals.append(
                Signal("stall", turn, stall.start, f"Since turn {stall.start}, {DESCRIPTIONS[stall.cause]}.")
            )
        if turns := self._stalls.repeating:
            text = f"For {turns} turns the same presses have brought nothing new to the screen."
            signals.append(Signal("repetition", turn, turn - turns + 1, text))
        if notes != self._tracker.texts["notes"]:
            rewrite = self._tracker.rewrite(turn, notes)
            revived = (each for each in self._revivals.add(rewrite) if each.kind == "resurrected")
            signals += [Signal("resurrected", turn, turn, each.text) for each in revived]
            if is_collapse(rewrite):
                text = (
                    f"The notes shrank from {len(rewrite.old_text):,} to {len(notes):,} characters, "
                    f"losing {counted(len(rewrite.lost), 'statement')}."
                )
                signals.append(Signal("collapse", turn, turn, text))
        return signals

    def overwritten(self, turn: int, notes: str, by: str) -> None:
        """A sculptor, a rollback or a user replaced the notes, which is no lapse of the player's."""
        self._revivals.add(self._tracker.rewrite(turn, notes, by))
