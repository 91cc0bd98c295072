"""A run's progress, cost and latest thought."""

import math
import time
from collections.abc import Callable, Iterator

from harness.analysis.estimate import estimate
from harness.common.progress import Bars
from harness.common.terminal import dollars, duration, one_line
from harness.emulator.bundled import likely_last_turn
from harness.models.screening import was_markup
from harness.record import events as ev
from harness.session.limits import costs_money
from harness.session.session import Session

# The first turns find nothing in the cache, and would overstate the rest.
_TURNS_TO_PROJECT_FROM = 10


class RunDisplay:
    def __init__(self, session: Session, bars: Bars) -> None:
        state = self._state = session.state
        self._bars = bars
        self._likely_last = likely_last_turn(session.header.rom, session.limits.turns)
        self._started = time.monotonic()
        self._first_turn = state.turn
        self._thought = ""
        self._numbers = session.scorekeeper.numbers if session.scorekeeper else {}
        self._spelling = session.referee.file.spelling_numbers if session.referee else set()
        self._served_by = state.latest_reply.served_by
        self._spent_before = state.account.spent
        self._top_of_estimate = math.inf
        if costs_money(setup := session.header.setup):
            turns = self._last_turn - self._first_turn
            expected = estimate(setup, session.header.rom.console, turns, tier=session.limits.tier)
            bars.line(expected.describe())
            self._top_of_estimate = expected.cost_usd.high if expected.cost_usd else math.inf
        if bars.live:
            bars.show("turn", state.turn, self._last_turn)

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
            case ev.Sculpted() if event.problem or event.action != "pass_through":
                why = one_line(event.problem or event.reason, 200)
                self._say(event.turn, f"sculptor {event.action}: {why}")

    def _say(self, turn: int, news: str) -> None:
        self._bars.line(f"turn {turn}: {news}")

    @property
    def _last_turn(self) -> int:
        return max(self._likely_last, self._state.turn)

    def _still_to_come(self, so_far: float) -> float:
        turn = self._state.turn
        return so_far / (turn - self._first_turn) * (self._last_turn - turn)

    def _watch_server(self, call: ev.Call) -> None:
        before = self._served_by
        self._served_by = call.reply.served_by or before
        if before and self._served_by != before:
            change = one_line(f"{self._served_by}, where before it was {before}", 200)
            self._say(call.turn, f"the model is now served by {change}")

    def _watch_cost(self) -> None:
        turn = self._state.turn
        spent = self._state.account.spent - self._spent_before
        projected = spent + self._still_to_come(spent)
        top = self._top_of_estimate
        if turn - self._first_turn >= _TURNS_TO_PROJECT_FROM and projected > top:
            self._top_of_estimate = math.inf
            self._say(
                turn,
                f"the cost is now projected at {dollars(projected)}, above the top of the estimate, "
                f"{dollars(top)}. To set a cap, press Ctrl-C and resume with --max-cost.",
            )

    def _figures(self) -> Iterator[str]:
        own = self._state.totals.own
        yield f"cost {dollars(own.cost_usd)}"
        if own.cost_usd:
            rest = self._still_to_come(own.cost_usd - self._spent_before)
            yield f"projected {dollars(own.cost_usd + rest)}"
        if own.usage.input:
            yield f"cache {own.usage.cache_read / own.usage.input:.0%}"
        yield f"left {duration(self._still_to_come(time.monotonic() - self._started))}"
        for name, value in self._numbers.items():
            if name not in self._spelling:
                yield f"{one_line(name, 80)} {value:,}"


def play_with_progress(session: Session, stop: Callable[[], bool], seconds_between_lines: float) -> ev.Ended:
    with Bars(seconds_between_lines) as bars:
        session.begin([RunDisplay(session, bars).notice])
        return session.play(stop)
