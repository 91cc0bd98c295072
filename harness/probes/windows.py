"""Probing the end of every window: what the memory says there, and which rewrite made it wrong."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from msgspec import Struct

from harness.analysis.notes.findings import counted
from harness.common.progress import Bars
from harness.models.interface import Request, UserMessage
from harness.probes.grading import plain
from harness.probes.questions import KnownQuestion
from harness.probes.reader import MemoryReader
from harness.probes.store import Lapse, LapseCause, LapseKind, ProbeAnswer
from harness.record import events as ev
from harness.record.held import BLANK, Held, MemoryLog
from harness.rules import fill

_SYSTEM = """\
You have been playing a video game. All that you remember of it is in the message below: your notes, and the \
text that you wrote when your conversation was last replaced. Answer from those alone, as things stand \
now, and not from what you know of any game. If they neither say nor imply an answer, answer \
"cannot tell".

{questions}

Give one line for each question: its number, a colon, and the answer in a few words."""
_MEMORY = "<notes>\n{notes}\n</notes>\n\n<handoff>\n{handoff}\n</handoff>"
# A numbered line, a table's row or a member of a JSON object. "1.5" is a number, and not the answer 5.
_ANSWER = re.compile(
    r"""(?:^|[{,](?=\s*["']))[ \t*"'#|(-]*(?:[QA][a-z]* ?)?([0-9]{1,3})["'* ]*"""
    r"""(?:[:)：|]|\.(?!\d)|[-–—] )((?:(?!,\s*["']\w+["']:).)*)""",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\u([0-9a-cA-C][0-9a-fA-F]{3})")  # As JSON may spell an accent.
_KINDS: dict[str, LapseKind] = {"yes": "forgotten", "no": "claimed"}
_WHY = {
    "notes": "The rewrite of turn {} did it.",
    "handoff": "The handoff did it.",
    "never right": "No version of the notes in that window set it right.",
    "unknown": "Its cause was not found.",
}


class ProbedWindow(Struct, frozen=True):
    """The memory at its `end`, and the `versions` of its notes, from those with which it began."""

    end: Held
    versions: list[Held]


def windows_of(events: list[ev.Event]) -> list[ProbedWindow]:
    """A fork's own, since its parent's are the parent's to answer for."""
    windows: list[ProbedWindow] = []
    memory = MemoryLog()
    versions = [BLANK]
    for event in events:
        held = memory.add(event)
        if isinstance(event, ev.Forked):
            windows.clear()
        elif held and held.part == "notes":
            versions.append(held)
        elif held and held.ends_window:
            windows.append(ProbedWindow(held, versions))
            versions = [held]
    return windows


def memory_message(notes: str, handoff: str) -> UserMessage:
    return UserMessage((fill(_MEMORY, notes=notes, handoff=handoff),))


class _Unanswered(Exception):
    """A reading on which the search for a cause depends gave no answer."""


class WindowProbe:
    def __init__(
        self, reader: MemoryReader, questions: list[KnownQuestion], windows: list[ProbedWindow]
    ) -> None:
        self._reader = reader
        self._questions = questions
        self._windows = windows
        # The questions are in the system prompt, so that the cache holds them.
        lines = (f"{number}. {each.worded}" for number, each in enumerate(questions, 1))
        self._system = fill(_SYSTEM, questions="\n".join(lines))

    def requests(self) -> list[Request]:
        return [self._request(window.end.notes, window.end.handoff) for window in self._windows]

    def ask_all(self, last_turn: int | None) -> tuple[list[ProbeAnswer], list[Lapse]]:
        """All that is known before a halt. `last_turn` is the run's, if these are all its windows."""
        readings: list[list[ProbeAnswer]] = []
        with Bars() as bars:
            advance = bars.counter("Moments read", len(self._windows))
            for window in self._windows:
                answers = self._read(window.end.notes, window.end)
                if self._reader.halt:
                    last_turn = None
                    break
                readings.append(answers)
                advance()
            lapses = sorted(self._lapses(readings, last_turn), key=lambda lapse: lapse.turn)
        return [answer for answers in readings for answer in answers], lapses

    def _request(self, notes: str, handoff: str) -> Request:
        return Request(system=self._system, tools=(), messages=(memory_message(notes, handoff),))

    def _read(self, notes: str, end: Held) -> list[ProbeAnswer]:
        """One for each question, of `notes` beside the handoff at a window's `end`."""
        text = self._reader.ask(self._request(notes, end.handoff), lambda text: bool(_ANSWER.search(text)))
        lines = _ANSWER.findall(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text or ""))
        return [
            each.graded([words for label, words in lines if int(label) == number], end.turn)
            for number, each in enumerate(self._questions, 1)
        ]

    def _lapses(self, readings: list[list[ProbeAnswer]], last_turn: int | None) -> Iterator[Lapse]:
        for number, answers in enumerate(zip(*readings, strict=True)):
            for first, until in _wrong_spans(answers):
                answer = answers[first]
                stood_before = first > 0 and answers[first - 1].truth == answer.truth
                cause, rewrite = self._cause(number, self._windows[first], stood_before)
                lasted = (until or last_turn or answers[-1].turn) - answer.turn
                said = f'At turn {answer.turn} the memory says "{answer.answer}", not "{answer.truth}".'
                how_long = "The windows that would show how long it lasted were not read."
                if until:
                    how_long = f"It lasted {counted(lasted, 'turn')}."
                elif last_turn:
                    how_long = f"It lasted {counted(lasted, 'turn')}, to the end of the run."
                yield Lapse(
                    kind=_KINDS.get(plain(answer.truth or ""), "wrong"),
                    question=answer.question,
                    turn=answer.turn,
                    until=until,
                    lasted=lasted,
                    cause=cause,
                    rewrite=rewrite,
                    text=f"{answer.question} {said} {_WHY[cause].format(rewrite)} {how_long}",
                )

    def _cause(self, number: int, window: ProbedWindow, stood_before: bool) -> tuple[LapseCause, int | None]:
        try:
            rewrite = self._rewrite_behind(number, window)
        except _Unanswered:
            return "unknown", None
        if rewrite:
            return "notes", rewrite.turn
        return "handoff" if stood_before else "never right", None

    def _rewrite_behind(self, number: int, window: ProbedWindow) -> Held | None:
        """Earlier versions of the notes are read beside the same handoff, until one is not wrong."""

        def is_wrong(version: Held) -> bool:
            said = self._read(version.notes, window.end)[number]
            if said.answer is None:
                raise _Unanswered
            return said.right is False

        versions = window.versions
        since = self._questions[number].since(window.end.turn)
        if since and since >= versions[0].turn:
            # The truth changed in this window, so its first versions are wrong too. Halving would mislead.
            versions = [version for version in versions if version.turn >= since]
            sound = next((at for at in reversed(range(len(versions))) if not is_wrong(versions[at])), None)
            return None if sound is None else versions[sound + 1]
        if is_wrong(versions[0]):
            return None
        return versions[bisect_left(versions, True, 1, len(versions) - 1, key=is_wrong)]


def _wrong_spans(answers: Sequence[ProbeAnswer]) -> Iterator[tuple[int, int | None]]:
    """For each lapse: the index of its first window, and the turn of the next answer that was not wrong."""
    given = [index for index, each in enumerate(answers) if each.answer is not None]
    firsts = [next(span) for _, span in groupby(given, lambda index: answers[index].right is False)]
    for first, after in zip_longest(firsts, firsts[1:]):
        if answers[first].right is False:
            yield first, None if after is None else answers[after].turn
