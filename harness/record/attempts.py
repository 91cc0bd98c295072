"""Watching over the attempts to get one reply: each is held to the caps, and each is recorded."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from harness.models.interface import Quote, Reply, Supervisor
from harness.record import events as ev
from harness.record.budget import Budget
from harness.record.header import Setup
from harness.record.run import digest, reply_digest

_GLANCE_SECONDS = 0.1


@dataclass
class Halt(BaseException):
    """Why play stops. From within a request it is raised, past any `except Exception` of a user's player."""

    outcome: ev.Outcome
    detail: str = ""
    fork_with: str = ""


SWEEP_CAP = "The next call could have passed the sweep's --max-cost."


@dataclass(frozen=True)
class Attempts(Supervisor):
    """`reason_to_stop` knows of the run's own cap, and `budget` is a sweep's.

    The log has `paid` for some side calls already. Where a user's code `repeats` what it once did, they
    answer it in order, even if it words a request otherwise, as with a date.
    """

    turn: int
    role: ev.Role
    setup: Setup
    budget: Budget | None
    record: Callable[[ev.Event], None]
    reason_to_stop: Callable[[], Halt | None]
    store_text: Callable[[str], str]
    paid: list[ev.Call] = field(default_factory=list)
    repeats: bool = False

    def attempting(self, quote: Quote) -> None:
        self._stop_if_due()
        asked = ev.Asked(turn=self.turn, role=self.role, likely_usd=quote.likely_usd, most_usd=quote.most_usd)
        if self.budget is None:
            self.record(asked)
            return
        while not self.budget.admit(self.setup, asked, self.record):
            if self.budget.is_exhausted(self.setup):
                raise Halt("cost_limit", SWEEP_CAP)
            self._stop_if_due()

    def lost(self, reason: str, fragment: Reply) -> None:
        self.record(ev.Lost(turn=self.turn, role=self.role, reason=reason, reply=fragment))

    def retrying(self, reason: str, wait: float) -> None:
        self.record(ev.Retry(turn=self.turn, reason=reason, wait=round(wait, 3)))
        wait_unless(wait, self._stop_if_due)

    def recorded(self, body: bytes) -> Reply | None:
        asked = digest(body)
        places = (at for at, call in enumerate(self.paid) if call.sent and call.sent.body == asked)
        at = next(places, 0 if self.repeats and self.paid else None)
        return None if at is None else self.paid.pop(at).reply

    def called(self, model: str, body: bytes, transcript: str, reply: Reply, seconds: float) -> None:
        sent = ev.Sent(digest(body), self.store_text(transcript), reply_digest(reply))
        self.record(
            ev.Call(turn=self.turn, role="side", model=model, reply=reply, seconds=seconds, sent=sent)
        )

    def _stop_if_due(self) -> None:
        if halt := self.reason_to_stop():
            raise halt


def wait_unless(seconds: float, stop_if_due: Callable[[], None]) -> None:
    deadline = time.monotonic() + seconds
    stop_if_due()
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, _GLANCE_SECONDS))
        stop_if_due()
