"""Questions whose answers are known: the referee's milestones, or those in a user's file."""

import random
import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from harness.common.toml import convert, read_toml
from harness.errors import InputError
from harness.record.events import Event, Milestone
from harness.record.run import Run
from harness.referee.files import recorded_file

MAX_QUESTIONS = 200
CANNOT_TELL = "cannot tell"
_YES_OR_NO = {"yes", "no"}

Words = Annotated[str, Meta(pattern=r"\w", max_length=1000)]


class Query(Struct, frozen=True, forbid_unknown_fields=True):
    """`answers` gives the true answer from each turn on."""

    ask: Words
    answers: Annotated[dict[str, Words | bool | int], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if wrong := [turn for turn in self.answers if not re.fullmatch(r"[0-9]{1,9}", turn)]:
            raise ValueError(
                f"Each answer stands under the turn from which it holds, and {wrong[0]!r} is none"
            )

    def since(self, turn: int) -> int | None:
        """The turn from which the answer at `turn` holds."""
        return max((int(each) for each in self.answers if int(each) <= turn), default=None)

    def truth(self, turn: int) -> str | None:
        since = self.since(turn)
        return next((_spelled(each) for at, each in self.answers.items() if int(at) == since), None)

    @property
    def is_yes_or_no(self) -> bool:
        return {plain(_spelled(each)) for each in self.answers.values()} <= _YES_OR_NO


class _File(Struct, forbid_unknown_fields=True):
    question: Annotated[list[Query], Meta(min_length=1, max_length=MAX_QUESTIONS)]


def from_file(path: Path) -> list[Query]:
    return _shuffled(convert(read_toml(path), _File, path).question)


def from_referee(run: Run, events: list[Event]) -> list[Query]:
    if (file := recorded_file(run.header)) is None:
        raise InputError(
            f"{run.name} has no referee, so nothing is known to be true. Give --questions or --ask."
        )
    if not file.goals:
        raise InputError(f"{run.name} has no milestones to ask about. Give --questions or --ask.")
    reached = {event.name: event.turn for event in reversed(events) if isinstance(event, Milestone)}
    queries = []
    for name in file.names:
        answers: dict[str, str | bool | int] = {str(file.since or 0): "no"}
        if name in reached:
            answers[str(reached[name])] = "yes"
        queries.append(Query(f"Has this happened yet: {name}?", answers))
    return _shuffled(queries)


def is_right(answer: str, truth: str) -> bool | None:
    """None if the reader cannot tell. "Yes, it has" and "in Yew Wood" pass for "yes" and "Yew Wood"."""
    said, true = plain(answer), plain(truth)
    if not said or said.startswith((CANNOT_TELL, "can t tell", "unknown")):
        return None
    if true in _YES_OR_NO:
        first = said.partition(" ")[0]
        return first == true if first in _YES_OR_NO else None
    return f" {true} " in f" {said} " or (not true.isascii() and true in said)


def plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _spelled(answer: object) -> str:
    return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)


def _shuffled(queries: list[Query]) -> list[Query]:
    """The order of a game's milestones would give away which come first. One order keeps the cache."""
    return random.Random(" ".join(query.ask for query in queries)).sample(queries, len(queries))
