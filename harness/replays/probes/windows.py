"""Probing the end of every window: what the memory says there, and which rewrite made it wrong."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from harness.models.interface import Request, UserMessage
from harness.record import events as ev
from harness.replays.probes.questions import CANNOT_TELL, Query, is_right, plain
from harness.replays.probes.reader import Reader
from harness.replays.probes.store import Answer, Cause, Lapse
from harness.rules import fill

_SYSTEM = """\
You have been playing a video game. All that you remember of it is in the message below: your notes, and the \
text that you wrote when your conversation was last replaced. Answer from those alone, as things stand \
now, and not from what you know of any game. If they neither say nor imply an answer, answer \
"{cannot_tell}".

{questions}

Give one line for each question: its number, a colon, and the answer in a few words."""
_MEMORY = "<notes>\n{notes}\n</notes>\n\n<handoff>\n{handoff}\n</handoff>"
_ANSWER = re.compile(
    r"""(?:^|[{,])[\s*"'#-]*([0-9]{1,3})["'*]*\s*[:.)：][ \t*"']*((?:(?!,\s*"[0-9]+":)[^\n])*)""",
    re.MULTILINE,
)


class WindowEnd(Struct, frozen=True):
    """It began after turn `start`. `versions` of the notes, by turn: those of then, and each since."""

    start: int
    turn: int
    handoff: str
    versions: list[tuple[int, str]]

    @property
    def notes(self) -> str:
        return self.versions[-1][1]


def window_ends(events: list[ev.Event]) -> list[WindowEnd]:
    """A fork's own, since its parent's are the parent's to answer for."""
    ends: list[WindowEnd] = []
    start, versions = 0, [(0, "")]
    for event in events:
        if isinstance(event, ev.Notes):
            versions.append((event.turn, event.text))
        elif isinstance(event, ev.Forked):
            ends.clear()
        elif isinstance(event, ev.Cut) or (isinstance(event, ev.Handoff) and event.text is not None):
            ends.append(WindowEnd(start, event.turn, getattr(event, "text", ""), versions))
            start, versions = event.turn, versions[-1:]
    return ends


def request_for(queries: list[Query], notes: str, handoff: str) -> Request:
    """The questions are in the system prompt, so that the cache holds them."""
    lines = (
        f"{number}. {each.ask}{' (yes or no)' * each.is_yes_or_no}" for number, each in enumerate(queries, 1)
    )
    system = fill(_SYSTEM, cannot_tell=CANNOT_TELL, questions="\n".join(lines))
    return Request(
        system=system, tools=(), messages=(UserMessage((fill(_MEMORY, notes=notes, handoff=handoff),)),)
    )


class _Unanswered(Exception):
    """A reading on which the search for a cause depends gave no answer."""


class WindowProbe:
    def __init__(self, reader: Reader, queries: list[Query], ends: list[WindowEnd]) -> None:
        self._reader, self._queries, self._ends = reader, queries, ends
        self.answers: list[list[Answer]] = []
        self._causes: dict[tuple[int, int], int | None] = {}

    def requests(self) -> list[Request]:
        return [request_for(self._queries, end.notes, end.handoff) for end in self._ends]

    def ask_all(self) -> None:
        """Whatever stops it, `answers` and `lapses` hold what is known by then."""
        for end in self._ends:
            self.answers.append(self._read(end, end.notes))
        for number, first, _ in self._wrong_spans():
            with suppress(_Unanswered):
                self._causes[number, first] = self._rewrite_behind(number, self._ends[first])

    def lapses(self, last_turn: int | None) -> list[Lapse]:
        """`last_turn` is the run's, or None if it has windows after the last that was read."""
        return sorted(
            (self._lapse(*span, last_turn) for span in self._wrong_spans()), key=lambda lapse: lapse.turn
        )

    def _read(self, end: WindowEnd, notes: str) -> list[Answer]:
        text = self._reader.ask(
            request_for(self._queries, notes, end.handoff), lambda text: bool(_ANSWER.search(text))
        )
        said = {int(number): words.strip(" \t\r*\"',.}") for number, words in _ANSWER.findall(text or "")}
        answers = []
        for number, query in enumerate(self._queries, 1):
            answer, truth = said.get(number), query.truth(end.turn)
            right = None if answer is None or truth is None else is_right(answer, truth)
            answers.append(Answer(end.turn, query.ask, answer, truth, right))
        return answers

    def _wrong_spans(self) -> Iterator[tuple[int, int, int | None]]:
        """For each lapse: its question, its first window, and the next that was not wrong."""
        for number in range(len(self._queries)):
            first = None
            for index, answers in enumerate(self.answers):
                if answers[number].answer is None:
                    continue
                if answers[number].right is False:
                    first = index if first is None else first
                elif first is not None:
                    yield number, first, index
                    first = None
            if first is not None:
                yield number, first, None

    def _rewrite_behind(self, number: int, end: WindowEnd) -> int | None:
        """Earlier versions of the notes are read beside the same handoff, until one is not wrong."""

        def is_wrong(version: tuple[int, str]) -> bool:
            if (said := self._read(end, version[1])[number]).answer is None:
                raise _Unanswered
            return said.right is False

        since = self._queries[number].since(end.turn) or 0
        if since and since >= end.start:
            # The truth changed in this window, so its first versions are wrong too. Halving would mislead.
            versions = [version for version in end.versions if version[0] >= since]
            sound = next((at for at in reversed(range(len(versions))) if not is_wrong(versions[at])), None)
            return None if sound is None else versions[sound + 1][0]
        if is_wrong(end.versions[0]):
            return None
        return end.versions[bisect_left(end.versions, True, 1, len(end.versions) - 1, key=is_wrong)][0]

    def _cause(self, number: int, first: int) -> tuple[Cause, str]:
        if (number, first) not in self._causes:
            return "unknown", "Its cause was not found."
        if (rewrite := self._causes[number, first]) is not None:
            return "notes", f"The rewrite of turn {rewrite} did it."
        if first and self.answers[first - 1][number].truth == self.answers[first][number].truth:
            return "handoff", "The handoff did it."
        return "never right", "No version of the notes in that window set it right."

    def _lapse(self, number: int, first: int, after: int | None, last_turn: int | None) -> Lapse:
        answer, (cause, why) = self.answers[first][number], self._cause(number, first)
        until = None if after is None else self._ends[after].turn
        lasted = (until or last_turn or self.answers[-1][number].turn) - answer.turn
        how_long = f"It lasted {lasted} turns" + ("." if until else ", to the end of the run.")
        if not until and not last_turn:
            how_long = "The windows that would show how long it lasted were not read."
        kind: Any = {"yes": "forgotten", "no": "claimed"}.get(plain(answer.truth or ""), "wrong")
        said = f'At turn {answer.turn} the memory says "{answer.answer}", not "{answer.truth}".'
        return Lapse(
            kind=kind,
            question=answer.question,
            turn=answer.turn,
            until=until,
            lasted=lasted,
            cause=cause,
            rewrite=self._causes.get((number, first)),
            text=f"{answer.question} {said} {why} {how_long}",
        )
