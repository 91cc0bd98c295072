"""Why each wrong answer was wrong: what had become of the truth in the notes and the handoff."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Literal

from msgspec import Struct

from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.mentions import mention
from harness.record import events as ev
from harness.record.held import BLANK, Held, MemoryLog, MemoryPart

MissCause = Literal["dropped", "misled", "held", "in_sight", "unwritten", "untold"]
_WITHOUT_FINDING = {
    "dropped": "lost by an edit that was not the player's",
    "held": "with the truth still in memory",
    "in_sight": "with the truth still in the conversation",
    "unwritten": "never written down",
    "untold": "never told",
}


class Change(Struct, frozen=True):
    """At `turn`, `by` replaced one `part` of the memory."""

    turn: int
    part: MemoryPart
    by: str


class Miss(Struct, frozen=True):
    """A wrong answer and its `cause`, which is the first of these that holds.

    held: memory still gave the truth, in `quote`.
    dropped: `change` left out `quote`, which gave the truth.
    misled: memory gave the wrong answer ever since `change`, which put it as in `quote`.
    untold: no screen gave the fact.
    in_sight: the screen that gave it was still in the conversation.
    unwritten: it was not found in any notes or handoff since that screen.
    """

    trial: ev.Trial
    cause: MissCause
    quote: str | None = None
    change: Change | None = None


class AnswerLog:
    """`add` takes one event at a time."""

    def __init__(self) -> None:
        self.misses: list[Miss] = []
        self._memory = MemoryLog()
        self._asked: set[int] = set()

    def add(self, event: ev.Event) -> None:
        self._memory.add(event)
        # A rewound game asks again, and only the first answer counts.
        if not isinstance(event, ev.Trial) or event.number in self._asked:
            return
        self._asked.add(event.number)
        if event.outcome != "right":
            # Notes that came with the answer had no part in it.
            before = (held for held in self._memory.changes if held.turn < event.turn)
            self.misses.append(_explain(event, [BLANK, *before]))

    def findings(self) -> Iterator[Finding]:
        """One for each change of the player's that lost truths, and one for each that wrote falsehoods."""
        together: dict[tuple[MissCause, Change], list[Miss]] = defaultdict(list)
        for miss in self.misses:
            if miss.change and _has_finding(miss):
                together[miss.cause, miss.change].append(miss)
        return (_finding(change, misses) for (_, change), misses in together.items())

    def unexplained(self) -> str:
        """A sentence on the wrong answers that no finding covers, or ""."""
        causes = Counter(_WITHOUT_FINDING[miss.cause] for miss in self.misses if not _has_finding(miss))
        why = ", ".join(f"{count} {words}" for words, count in causes.most_common())
        return (
            f"{causes.total()} of {counted(len(self.misses), 'wrong answer')} have no finding: {why}."
            * bool(causes)
        )


def _has_finding(miss: Miss) -> bool:
    return miss.change is not None and (miss.cause == "misled" or miss.change.by == "player")


def _explain(trial: ev.Trial, memories: list[Held]) -> Miss:
    def says(held: Held, value: str) -> str | None:
        return mention(held.notes, trial.subject, value) or mention(held.handoff, trial.subject, value)

    told_at = trial.told_at
    if told_at is not None:
        if quote := says(memories[-1], trial.truth):
            return Miss(trial, "held", quote)
        for after, before in pairwise(reversed(memories)):
            if after.turn < told_at:
                break
            if quote := says(before, trial.truth):
                return Miss(trial, "dropped", quote, Change(after.turn, after.part, after.by))
    if trial.outcome != "abstained" and says(memories[-1], trial.answer):
        *_, first = takewhile(lambda held: says(held, trial.answer), reversed(memories))
        return Miss(trial, "misled", says(first, trial.answer), Change(first.turn, first.part, first.by))
    return Miss(trial, "untold" if told_at is None else "unwritten" if trial.handoffs else "in_sight")


def _finding(change: Change, misses: list[Miss]) -> Finding:
    trial, dropped = misses[0].trial, misses[0].cause == "dropped"
    quotes = list(dict.fromkeys(miss.quote or "" for miss in misses))
    what = quoted(quotes[0]) + (f" and {counted(len(quotes) - 1, 'other statement')}" if quotes[1:] else "")
    if dropped:
        text = f"A {'rewrite' if change.part == 'notes' else 'new handoff'} left out {what}."
        evidence = [Evidence(change.turn - 1, "left out", quote) for quote in quotes]
    else:
        text = f"The {change.part} gained {what}, and memory kept to it."
        evidence = [Evidence(change.turn, "held", quote) for quote in quotes]
    sequel = (
        f"At turn {trial.turn}, {quoted(trial.question)} was answered {quoted(trial.answer)}, "
        f"and the truth was {quoted(trial.truth)}."
    )
    if len(misses) > 1:
        sequel += (
            f" {counted(len(misses) - 1, 'more wrong answer')} followed, up to turn {misses[-1].trial.turn}."
        )
    return Finding(
        kind="dropped" if dropped else "misled",
        turn=change.turn,
        text=text,
        weight=2 - 1 / len(misses),
        evidence=tuple(evidence),
    ).followed_by("wrong_answer", sequel)
