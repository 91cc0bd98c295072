"""The one retry policy. It waits about nine minutes in all, or as long as the host asks, within reason.

The flex tier is often busy for longer, and that is waited out.
"""

import random
import time
from collections import Counter
from collections.abc import Callable

from harness.models.failures import MAX_RETRY_AFTER_SECONDS, Setback
from harness.models.interface import Reply
from harness.models.transport import number_from_environment

MAX_ATTEMPTS = 15
ATTEMPTS_AT_FIRST_CONTACT = 4
MAX_BACKOFF_SECONDS = 60
# No attempt starts later than this after the first, which bounds a series of silent ones.
GIVE_UP_SECONDS = 60 * 60
# At one a minute, about a day.
MAX_BUSY_ATTEMPTS = 1440


class RetryPolicy:
    def __init__(self, patient: bool) -> None:
        self._patient, self._contacted = patient, False
        self._scale = number_from_environment("HARNESS_RETRY_SCALE", 1)

    def run(self, attempt: Callable[[], Reply], wait: Callable[[Setback, float], None]) -> Reply | Setback:
        """The reply, or else the last setback. Each kind of setback has its own number of attempts."""
        failed, began = Counter[int](), time.monotonic()
        while True:
            try:
                reply = attempt()
            except Setback as caught:
                setback = caught
            else:
                self._contacted = True
                return reply
            self._contacted |= not setback.unreachable
            allowed, asked = self._attempts_at(setback), setback.retry_after or 0
            if allowed == MAX_BUSY_ATTEMPTS:
                began = time.monotonic()
            if allowed > 1 and asked > MAX_RETRY_AFTER_SECONDS:
                setback.reason = f"it asks for a wait of {asked:,.0f} s ({setback.reason})"
                return setback
            # The jitter keeps the runs of a sweep from coming back all at once.
            backoff = min(2 ** failed.total(), MAX_BACKOFF_SECONDS) * random.uniform(1, 1.2)
            failed[allowed] += 1
            if failed[allowed] >= allowed or time.monotonic() - began > GIVE_UP_SECONDS:
                return setback
            wait(setback, round(max(backoff, asked) * self._scale, 3))

    def _attempts_at(self, setback: Setback) -> int:
        if setback.attempts or setback.failure != "outage":
            return setback.attempts or 1
        if self._patient and setback.busy:
            return MAX_BUSY_ATTEMPTS
        return MAX_ATTEMPTS if self._contacted else ATTEMPTS_AT_FIRST_CONTACT
