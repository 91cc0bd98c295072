"""A run's progress, cost and latest thought."""

import time
from collections.abc import Callable, Iterator

from harness.analysis.estimate import Estimate, estimate
from harness.common.progress import Bars
from harness.common.terminal import dollars, duration, one_line
from harness.emulator.bundled import likely_last_turn
from harness.models.screening import was_markup
from harness.record import events as ev
from harness.session.limits import costs_money
from harness.session.session import Session
from harness.state import STILL_TURNS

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


class RunDisplay:
    def __init__(self, session: Session, bars: Bars, expected: Estimate | None) -> None:
        self._state, self._bars = session.state, bars
        self._likely_last = likely_last_turn(session.header.rom, session.limits.turns)
        self._started = time.monotonic()
        self._first_turn = session.state.turn
        lineage = session.header.lineage
        self._own_from = lineage[-1].turn if lineage else 0
        self._thought = ""
        self._numbers = session.scorekeeper.numbers if session.scorekeeper else {}
        self._spelling = session.referee.file.spelling_numbers if session.referee else set()
        self._served_by = session.state.latest_reply.served_by
        self._spent_before = session.state.account.spent
        self._top_of_estimate = expected.cost_usd.high if expected and expected.cost_usd else None
        if bars.live:
            bars.show("turn", session.state.turn, self._last_turn)

    def notice(self, event: ev.Event) -> None:
        match event:
            case ev.Call() if was_markup(event.reply):
                self._say(event.turn, "a reply was not used, since its text held the model's own markup")
            case ev.Call(role="player"):
                self._thought = (event.reply.text or event.reply.thinking)[:2000]
                self._watch_server(event)
            case ev.Played():
                buttons = "(no action)" if event.forfeited else " ".join(event.buttons) or "(wait)"
                self._watch_cost()
                thought = f"[{buttons}]  {one_line(self._thought, 100)}"
                self._bars.show("turn", event.turn, self._last_turn, "  ".join(self._figures()), thought)
            case ev.Retry():
                self._say(event.turn, f"trying again in {event.wait:.0f} s: {one_line(event.reason, 200)}")
            case ev.Handoff(text=None):
                self._say(event.turn, "no handoff was written, so the conversation stays")
            case ev.Cut(failed_handoff=True):
                outcome = "the last one stands" if event.handoff else "the window ends without one"
                self._say(event.turn, f"no usable handoff was written, so {outcome}")
            case ev.Milestone() if event.number:
                self._say(event.turn, f"milestone {event.number} of {event.of}, {one_line(event.name, 80)}")
            case ev.Number() if event.name in self._spelling:
                pass
            case ev.Number() if not self._bars.live and not self._bars.seconds_between_lines:
                self._say(event.turn, f"{one_line(event.name, 80)} is {event.value:,}")
            case ev.Sculpted() if event.problem or event.action != "pass_through":
                why = one_line(event.problem or event.reason, 200)
                self._say(event.turn, f"sculptor {event.action}: {why}")

    def _say(self, turn: int, news: str) -> None:
        self._bars.line(f"turn {turn}: {news}")

    @property
    def _last_turn(self) -> int:
        return max(self._likely_last, self._state.turn)

    def _watch_server(self, call: ev.Call) -> None:
        before = self._served_by
        self._served_by = call.reply.served_by or before
        if before and self._served_by != before:
            change = one_line(f"{self._served_by}, where before it was {before}", 200)
            self._say(call.turn, f"the model is now served by {change}")

    def _watch_cost(self) -> None:
        played = self._state.turn - self._first_turn
        top = self._top_of_estimate
        if not top or played < _TURNS_TO_PROJECT_FROM:
            return
        spent = self._state.account.spent - self._spent_before
        projected = spent / played * (self._last_turn - self._first_turn)
        if projected > top:
            self._top_of_estimate = None
            self._say(
                self._state.turn,
                f"the cost is now projected at {dollars(projected)}, above the top of the estimate, "
                f"{dollars(top)}. To set a cap, press Ctrl-C and resume with --max-cost.",
            )

    def _figures(self) -> Iterator[str]:
        turn, own = self._state.turn, self._state.totals.own
        left = self._last_turn - turn
        yield f"cost {dollars(own.cost_usd)}"
        if own.cost_usd and turn > self._own_from:
            yield f"projected {dollars(own.cost_usd * (1 + left / (turn - self._own_from)))}"
        if own.usage.input:
            yield f"cache {own.usage.cache_read / own.usage.input:.0%}"
        yield f"left {duration(left * (time.monotonic() - self._started) / (turn - self._first_turn))}"
        for name, value in self._numbers.items():
            if name not in self._spelling:
                yield f"{one_line(name, 80)} {value:,}"


def play_with_progress(
    session: Session, interrupted: Callable[[], bool], expected: Estimate | None, seconds_between_lines: float
) -> ev.Ended:
    with Bars(seconds_between_lines) as bars:
        return session.play(session.begin([RunDisplay(session, bars, expected).notice], interrupted))


def expected_of(session: Session) -> Estimate | None:
    setup = session.header.setup
    rom = session.header.rom
    limits = session.limits
    if not costs_money(setup):
        return None
    turns = max(0, likely_last_turn(rom, limits.turns) - session.state.turn)
    return estimate(setup, rom.console, turns, tier=limits.tier)
