"""Why each wrong answer was wrong: what had become of the truth in the notes and the handoff."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.mentions import mention
from harness.record import events as ev
from harness.record.header import Header

Cause = Literal["dropped", "misled", "held", "in_sight", "unwritten", "untold"]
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
    part: Literal["notes", "handoff"]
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
    cause: Cause
    quote: str | None = None
    change: Change | None = None


class _Memory(Struct, frozen=True):
    """As `change` left it."""

    change: Change
    notes: str = ""
    handoff: str = ""

    def says(self, subject: str, value: str) -> str | None:
        return mention(self.notes, subject, value) or mention(self.handoff, subject, value)


def has_trials(header: Header) -> bool:
    """Such a game asks questions, and has no places to find or to stall in."""
    return bool((header.milestones or {}).get("trials"))


class AnswerLog:
    """`add` takes one event at a time."""

    def __init__(self) -> None:
        self.misses: list[Miss] = []
        self._memories = [_Memory(Change(0, "notes", "player"))]

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Trial() if event.outcome != "right":
                # Notes that came with the answer had no part in it.
                self.misses.append(_explain(event, self._before(event.turn)))
            case ev.Notes():
                change = Change(event.turn, "notes", event.by)
                self._memories.append(replace(self._memories[-1], change=change, notes=event.text))
            case ev.Handoff(text=str(text)):
                self._hand_off(event.turn, text, "player")
            case ev.Cut():
                self._hand_off(event.turn, "", "player")
            case ev.Sculpted(action="rewrite_context"):
                self._hand_off(event.turn, event.context or "", "sculptor")
            case ev.Sculpted(action="rollback", to_turn=int(to_turn)):
                self._hand_off(event.turn, self._before(to_turn + 1)[-1].handoff, "rollback")
            case ev.Forked(fresh_window=True):
                self._hand_off(event.turn, event.handoff or "", "user")

    def findings(self) -> Iterator[Finding]:
        """One for each change of the player's that lost truths, and one for each that wrote falsehoods."""
        together: dict[tuple[Cause, Change], list[Miss]] = defaultdict(list)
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

    def _hand_off(self, turn: int, text: str, by: str) -> None:
        if text != (last := self._memories[-1]).handoff:
            self._memories.append(_Memory(Change(turn, "handoff", by), last.notes, text))

    def _before(self, turn: int) -> list[_Memory]:
        return [each for each in self._memories if each.change.turn < max(turn, 1)]


def _has_finding(miss: Miss) -> bool:
    return miss.change is not None and (miss.cause == "misled" or miss.change.by == "player")


def _explain(trial: ev.Trial, memories: list[_Memory]) -> Miss:
    subject, told_at = trial.subject, trial.told_at
    if told_at is not None:
        if quote := memories[-1].says(subject, trial.truth):
            return Miss(trial, "held", quote)
        for after, before in zip(memories[::-1], memories[-2::-1], strict=False):
            if after.change.turn < told_at:
                break
            if quote := before.says(subject, trial.truth):
                return Miss(trial, "dropped", quote, after.change)
    if trial.outcome != "abstained" and memories[-1].says(subject, trial.answer):
        *_, first = takewhile(lambda each: each.says(subject, trial.answer), reversed(memories))
        return Miss(trial, "misled", first.says(subject, trial.answer), first.change)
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
