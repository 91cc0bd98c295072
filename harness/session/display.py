"""A run's progress, cost and latest thought."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from harness.analysis.estimate import Estimate, estimate, likely_last_turn
from harness.common.progress_panel import SECONDS_BETWEEN_LINES, ProgressPanel
from harness.common.terminal import dollars, duration, one_line, progress, say
from harness.record import events as ev
from harness.session.options import costs_money
from harness.session.session import Session
from harness.state import STILL_TURNS

if TYPE_CHECKING:
    from rich.console import RenderableType

WHY = {
    "turn_limit": "It reached its turn limit.",
    "cost_limit": "The next call could have passed --max-cost.",
    "won": "The game is won.",
    "terminated": "The sculptor ended it.",
    "quit": "The player ended it.",
    "waiting": "It waits for its player's next answer.",
    "interrupted": "It was interrupted.",
    "no_action": "The model pressed nothing, turn after turn.",
    "no_handoff": "The model wrote no handoff, window after window.",
    "no_decision": "The sculptor gave no usable decision, time after time.",
    "frozen": f"The screen has stood still for {STILL_TURNS} turns, and no button or wait changes it. "
    "The ROM may be damaged or cut short, or the game may need another --core. Try `harness check ROM`.",
    "disk_full": "The disk is full.",
}
# The first turns find nothing in the cache, and would overstate the rest.
_TURNS_TO_PROJECT_FROM = 10


class Display(ProgressPanel):
    def __init__(
        self,
        session: Session,
        stopping: Callable[[], object],
        expected: Estimate | None,
        seconds_between_lines: float = 0,
    ) -> None:
        self._state = session.state
        self._likely_last = likely_last_turn(session.header.rom, session.limits.turns)
        self._stopping, self._seconds_between_lines = stopping, seconds_between_lines
        self._said_at = time.monotonic()
        self._started, self._first_turn = time.monotonic(), session.state.turn
        lineage = session.header.lineage
        self._own_from = lineage[-1].turn if lineage else 0
        self._thought = self._buttons = ""
        self._served_by = session.state.latest_reply.served_by
        self._spent_before = session.state.account.spent
        self._top_of_estimate = expected.cost_usd.high if expected and expected.cost_usd else None
        referee = session.referee
        self._number_names = referee.file.number_names if referee else []
        self._numbers = (
            dict(referee.logged_numbers(session.run).latest) if referee and self._number_names else {}
        )
        super().__init__(transient=False)

    def notice(self, event: ev.Event) -> None:
        match event:
            case ev.Call(role="player"):
                self._thought = (event.reply.text or event.reply.thinking)[:2000]
                self._watch_server(event)
            case ev.Played():
                self._buttons = "(no action)" if event.forfeited else " ".join(event.buttons) or "(wait)"
                self._watch_cost()
                if not self.live and time.monotonic() - self._said_at >= self._seconds_between_lines:
                    self._said_at = time.monotonic()
                    figures = "  ".join(f"{name} {value}" for name, value in self._figures().items())
                    thought = one_line(self._thought, 100)
                    self.line(f"turn {event.turn}/{self._last_turn}  {figures}  [{self._buttons}]  {thought}")
            case ev.Retry():
                self.line(
                    f"turn {event.turn}: trying again in {event.wait:.0f} s: {one_line(event.reason, 200)}"
                )
            case ev.Handoff(text=None):
                self.line(f"turn {event.turn}: no handoff was written, so the conversation stays")
            case ev.Cut(failed_handoff=True):
                outcome = "the last one stands" if event.handoff else "the window ends without one"
                self.line(f"turn {event.turn}: no usable handoff was written, so {outcome}")
            case ev.Milestone() if event.number:
                self.line(
                    f"turn {event.turn}: milestone {event.number} of {event.of}, {one_line(event.name, 80)}"
                )
            case ev.Number():
                self._numbers[event.name] = event.value
                if not self.live and not self._seconds_between_lines:
                    self.line(f"turn {event.turn}: {one_line(event.name, 80)} is {event.value:,}")
            case ev.Sculpted() if event.problem or event.action != "pass_through":
                why = one_line(event.problem or event.reason, 200)
                self.line(f"turn {event.turn}: sculptor {event.action}: {why}")

    @property
    def _last_turn(self) -> int:
        return max(self._likely_last, self._state.turn)

    def _watch_server(self, call: ev.Call) -> None:
        before, self._served_by = self._served_by, call.reply.served_by or self._served_by
        if before and self._served_by != before:
            change = one_line(f"{self._served_by}, where before it was {before}", 200)
            self.line(f"turn {call.turn}: the model is now served by {change}")

    def _watch_cost(self) -> None:
        played, top = self._state.turn - self._first_turn, self._top_of_estimate
        if not top or played < _TURNS_TO_PROJECT_FROM:
            return
        spent = self._state.account.spent - self._spent_before
        if (projected := spent / played * (self._last_turn - self._first_turn)) > top:
            self._top_of_estimate = None
            self.line(
                f"turn {self._state.turn}: the cost is now projected at {dollars(projected)}, above the "
                f"top of the estimate, {dollars(top)}. To set a cap, press Ctrl-C and resume with --max-cost."
            )

    def _figures(self) -> dict[str, str]:
        turn, own = self._state.turn, self._state.totals.own
        left = self._last_turn - turn
        figures = {"cost": dollars(own.cost_usd)}
        if own.cost_usd and turn > self._own_from:
            figures["projected"] = dollars(own.cost_usd * (1 + left / (turn - self._own_from)))
        if own.usage.input:
            figures["cache"] = f"{own.usage.cache_read / own.usage.input:.0%}"
        if turn > self._first_turn:
            pace = (time.monotonic() - self._started) / (turn - self._first_turn)
            figures["left"] = duration(left * pace)
        return figures

    def panel(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        turn, turns = self._state.turn, self._last_turn
        labels = {"cost": "so far", "cache": "cache hits", "left": "to go", "projected": "projected"}
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="dim", justify="right", no_wrap=True)
        grid.add_column()
        grid.add_row(f"{turn:,}/{turns:,}", ProgressBar(total=turns, completed=turn, width=50))
        grid.add_row("cost", "   ".join(f"{value} {labels[name]}" for name, value in self._figures().items()))
        if known := [
            f"{name} {self._numbers[name]:,}" for name in self._number_names if name in self._numbers
        ]:
            grid.add_row("numbers", one_line(", ".join(known), 200))
        grid.add_row("thought", one_line(self._thought, 2 * max(20, progress.width - 20)))
        grid.add_row("buttons", self._buttons)
        if self._stopping():
            grid.add_row(
                "stopping", "once the reply under way has arrived. Ctrl-C again drops it.", style="yellow"
            )
        return grid


def play_with_progress(session: Session, interrupted: Callable[[], bool]) -> ev.Ended:
    """For Python, where a line for each turn would flood a notebook."""
    with Display(session, interrupted, expected_of(session), SECONDS_BETWEEN_LINES) as display:
        ending = session.play(session.begin([display.notice], interrupted))
    how = f"{ending.outcome} after turn {ending.turn}, cost {dollars(ending.totals.own.cost_usd)}"
    say(f"{session.run.path}: {how}. {ending.detail}".rstrip())
    return ending


def expected_of(session: Session) -> Estimate | None:
    setup = session.header.setup
    turns = max(0, likely_last_turn(session.header.rom, session.limits.turns) - session.state.turn)
    return (
        estimate(setup, session.header.rom.console, turns, tier=session.limits.tier)
        if costs_money(setup)
        else None
    )
