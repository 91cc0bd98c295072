"""Questions whose answers are known: the referee's milestones, or those in a user's file."""

import json
import random
import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from harness.common.toml import convert, read_toml
from harness.errors import InputError
from harness.probes.grading import SOMETHING_ELSE, YES_OR_NO, grade, is_number, plain
from harness.probes.store import ProbeAnswer
from harness.record.events import Event, Milestone
from harness.record.run import Run
from harness.referee.files import recorded_file

MAX_QUESTIONS = 200

Words = Annotated[str, Meta(pattern=r"\w", max_length=1000)]
KnownAnswer = Words | bool | int | float


class KnownQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """`answers` gives the true answer from each turn on. `choices` are others to offer beside them."""

    ask: Words
    answers: Annotated[dict[str, KnownAnswer], Meta(min_length=1)]
    choices: tuple[KnownAnswer, ...] = ()

    def __post_init__(self) -> None:
        if wrong := [turn for turn in self.answers if not re.fullmatch(r"[0-9]{1,9}", turn)]:
            raise ValueError(
                f"Each answer stands under the turn from which it holds, and {wrong[0]!r} is none"
            )

    def since(self, turn: int) -> int | None:
        """The turn from which the answer at `turn` holds."""
        return max((int(each) for each in self.answers if int(each) <= turn), default=None)

    @property
    def worded(self) -> str:
        """With the answers to choose from. A list of one would give it away, and so would their order."""
        offered = {plain(each): each for each in self._offered}
        if offered.keys() <= YES_OR_NO:
            form = "yes or no"
        elif all(map(is_number, offered)):
            form = "a number alone"
        elif len(offered) == 1:
            form = "the answer alone, and no sentence"
        else:
            listed = [*(offered[key] for key in sorted(offered)), SOMETHING_ELSE]
            form = f"exactly one of {json.dumps(listed, ensure_ascii=False)}"
        return f"{self.ask} ({form})"

    def graded(self, lines: list[str], turn: int) -> ProbeAnswer:
        """`lines` bear its number. Some may repeat the question or give reasons, and answers must agree."""
        since = self.since(turn)
        truth = next((_spelled(each) for at, each in self.answers.items() if int(at) == since), None)
        rows = (line.replace(self.worded, "").replace(self.ask, "").lstrip(" \t|*\"'") for line in lines)
        replies = [reply for row in rows if (reply := row.split("|")[0].rstrip(" \t\r*\"',.}"))]
        if truth is None or not replies:
            return ProbeAnswer(turn, self.ask, next(iter(replies), None), truth, None)
        grades = {reply: grade(reply, truth, self._offered, self.ask) for reply in replies}
        firm = [each for each in grades if grades[each] is not None or plain(each) == "cannot tell"]
        verdicts = {grades[each] for each in firm}
        right = verdicts.pop() if len(verdicts) == 1 else None
        return ProbeAnswer(turn, self.ask, " / ".join(firm or replies[:1]), truth, right)

    @property
    def _offered(self) -> list[str]:
        return [_spelled(each) for each in (*self.answers.values(), *self.choices)]


class _QuestionFile(Struct, forbid_unknown_fields=True):
    question: Annotated[list[KnownQuestion], Meta(min_length=1, max_length=MAX_QUESTIONS)]


def from_file(path: Path) -> list[KnownQuestion]:
    return _shuffled(convert(read_toml(path), _QuestionFile, path).question)


def from_referee(run: Run, events: list[Event]) -> list[KnownQuestion]:
    if run.header.has_trials:
        raise InputError(
            f"In {run.name} the game's own trials are the probe, and they are already scored. "
            "`harness notes audit` and the viewer explain the wrong answers. "
            "To ask something else, give --questions or --ask."
        )
    file = recorded_file(run.header)
    if file is None:
        raise InputError(
            f"{run.name} has no referee, so nothing is known to be true. Give --questions or --ask."
        )
    if not file.goals:
        raise InputError(f"{run.name} has no milestones to ask about. Give --questions or --ask.")
    reached = {event.name: event.turn for event in reversed(events) if isinstance(event, Milestone)}
    questions = []
    for name in file.names:
        answers: dict[str, KnownAnswer] = {str(file.since or 0): "no"}
        if name in reached:
            answers[str(reached[name])] = "yes"
        questions.append(KnownQuestion(f"Has this happened yet: {name}?", answers))
    return _shuffled(questions)


def _spelled(answer: KnownAnswer) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return str(answer)


def _shuffled(questions: list[KnownQuestion]) -> list[KnownQuestion]:
    """The order of a game's milestones would give away which come first. One order keeps the cache."""
    return random.Random(" ".join(each.ask for each in questions)).sample(questions, len(questions))
