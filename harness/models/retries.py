"""The one retry policy. It waits about nine minutes in all, or as long as the host asks, within reason.

The flex tier is often busy for longer, and that is waited out.
"""

import os
import random
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime

from tenacity import RetryCallState, Retrying, retry_if_exception

from harness.errors import InputError
from harness.models.failures import MAX_RETRY_AFTER_SECONDS, Setback
from harness.models.interface import Reply

MAX_ATTEMPTS = 15
ATTEMPTS_AT_FIRST_CONTACT = 4
MAX_BACKOFF_SECONDS = 60
# No attempt starts later than this after the first, which bounds a series of silent ones.
GIVE_UP_SECONDS = 60 * 60
# At one a minute, about a day.
MAX_BUSY_ATTEMPTS = 1440


def number_from_environment(name: str, default: float) -> float:
    try:
        if 0 <= (number := float(os.environ.get(name) or default)) <= 86_400:
            return number
    except ValueError:
        pass
    raise InputError(f"{name} must be a number from 0 to 86,400.")


def parse_retry_after(header: str | None) -> float | None:
    """The header gives seconds or a date."""
    if header is None:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return seconds if seconds > 0 else 0.0


class RetryPolicy:
    def __init__(self, patient: bool = False) -> None:
        self._patient = patient
        self._scale = number_from_environment("HARNESS_RETRY_SCALE", 1)
        self._contacted = False
        self._odd_setbacks = self._busy_attempts = 0
        self._busy_until = 0.0

    def run(self, attempt: Callable[[], Reply], on_retry: Callable[[Setback, float], None]) -> Reply:
        """Raises the last `Setback` if no attempt succeeds."""
        self._odd_setbacks = self._busy_attempts = 0
        self._busy_until = 0.0
        reply = Retrying(
            retry=retry_if_exception(_may_pass),
            wait=self._wait,
            stop=self._stop,
            before_sleep=lambda state: on_retry(_setback(state), state.upcoming_sleep),
            sleep=lambda _: None,  # `on_retry` waits, since only its caller knows when to give up waiting.
            reraise=True,
        )(attempt)
        self._contacted = True
        return reply

    def _wait(self, state: RetryCallState) -> float:
        # The jitter keeps the runs of a sweep from coming back all at once.
        backoff = min(2 ** (state.attempt_number - 1), MAX_BACKOFF_SECONDS) * random.uniform(1, 1.2)
        return round(max(backoff, _setback(state).retry_after or 0) * self._scale, 3)

    def _stop(self, state: RetryCallState) -> bool:
        setback = _setback(state)
        self._contacted |= not setback.unreachable
        if setback.retry_after and setback.retry_after > MAX_RETRY_AFTER_SECONDS:
            setback.reason = f"it asks for a wait of {setback.retry_after:,.0f} s ({setback.reason})"
            return True
        seconds = state.seconds_since_start or 0
        if self._patient and setback.busy:
            self._busy_attempts, self._busy_until = self._busy_attempts + 1, seconds
            return self._busy_attempts >= MAX_BUSY_ATTEMPTS
        self._odd_setbacks += setback.attempts is not None
        if setback.attempts and self._odd_setbacks >= setback.attempts:
            return True
        attempts = MAX_ATTEMPTS if self._contacted else ATTEMPTS_AT_FIRST_CONTACT
        tried = state.attempt_number - self._busy_attempts
        return tried >= attempts or seconds - self._busy_until > GIVE_UP_SECONDS


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Setback) and (error.failure == "outage" or error.attempts is not None)


def _setback(state: RetryCallState) -> Setback:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, Setback)
    return error
