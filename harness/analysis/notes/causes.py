"""Why each wrong answer was wrong: what had become of the truth in the notes and the handoff."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.findings import Evidence, Finding, counted, left_out, quoted, quoted_first
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import read_page
from harness.analysis.notes.tokens import content_of
from harness.analysis.notes.tracker import Stay
from harness.record import events as ev
from harness.record.held import MemoryPart

MissCause = Literal["never_written", "dropped", "not_updated", "misused", "misread", "invented", "unsure"]
CAUSES: tuple[MissCause, ...] = get_args(MissCause)
StepKind = Literal["wrote", "wrote_other", "changed", "lost"]


class MemoryStep(Struct, frozen=True):
    """At `turn`, `by` wrote the truth or another value in one `part`, or changed or lost the truth."""

    turn: int
    part: MemoryPart
    by: str
    what: StepKind
    quote: str


class Miss(Struct, frozen=True):
    """`held` is what memory said of the truth, or else of another value, when the question was asked."""

    trial: ev.Trial
    cause: MissCause
    held: str | None
    steps: list[MemoryStep]


class AnswerLog:
    """`add` takes one event at a time, after `history` has."""

    def __init__(self, history: NotesHistory) -> None:
        self.misses: list[Miss] = []
        self._history = history
        self._terms = history.tracker.terms
        self._asked: set[int] = set()
        self._shown = ""
        self._has_unread_memory = False

    def add(self, event: ev.Event) -> None:
        match event:
            # A rewound game asks again, and only the first answer counts.
            case ev.Trial() if event.number not in self._asked:
                self._asked.add(event.number)
                if event.outcome != "right":
                    self.misses.append(self._explain(event))
            case ev.Hooked(hook="show"):
                self._shown = event.text or ""
            case ev.Hooked(hook="save") | ev.Cut(masked=True):
                self._has_unread_memory = True
            case ev.Forked(fresh_window=True):
                self._shown, self._has_unread_memory = "", self._has_unread_memory and event.keeps_store

    def _explain(self, trial: ev.Trial) -> Miss:
        subject, truth, answer = (
            frozenset(token.word for token in content_of(text, self._terms))
            for text in (trial.subject, trial.truth, trial.answer)
        )
        trait = self._terms.traits.get(min(truth, default=""))
        # Notes that came with the answer had no part in it. A coat or a carrier may have been told
        # before, but any other value that went before its telling was an old one.
        since = 0 if trial.kind in ("belief", "incidental") else trial.told_at or trial.turn
        named = (stay for stay in self._history.with_words(subject) if stay.turn < trial.turn)
        about = [stay for stay in named if self._stood_at(stay, since)]
        true = [stay for stay in about if truth <= stay.fact.around]
        others = (stay for stay in about if stay not in true and self._stood_at(stay, trial.turn))
        rivals = [stay for stay in others if stay.fact.trait == trait or answer <= stay.fact.around]
        held = [stay for stay in true if self._stood_at(stay, trial.turn)]
        was_shown = any(subject | truth <= each.fact.around for each in read_page(self._shown, self._terms))
        cause: MissCause
        if not trial.lag:
            cause = "invented" if trial.told_at is None else "misread"
        elif held or was_shown or (trial.handoffs == 0 and trial.kind != "belief"):
            cause = "misused"
        elif self._has_unread_memory:  # A store or the player's kept words may have held the truth.
            cause = "unsure"
        elif true:
            cause = "dropped"
        elif rivals and rivals[0].turn < (trial.told_at or 0):
            cause = "not_updated"
        else:
            is_unclear = trait and any(_may_mean(stay, trial.truth) for stay in about)
            cause = "unsure" if is_unclear else "never_written"
        steps = [*self._steps(true, trial.turn), *(self._step(each, "wrote_other") for each in rivals)]
        quote = next((self._quote(stay, trial.turn) for stay in held + rivals), None)
        return Miss(trial, cause, quote, sorted(steps, key=lambda step: step.turn))

    def _stood_at(self, stay: Stay, turn: int) -> bool:
        return stay.ended is None or self._history.rewrites[stay.ended].turn >= turn

    def _quote(self, stay: Stay, turn: int) -> str:
        """In the words of the page that the player had for that turn."""
        held = self._history.memory.after(turn - 1)
        page = read_page(held.notes if stay.part == "notes" else held.handoff, self._terms)
        return next(each.quote for each in page if each.fact.key == stay.fact.key)

    def _steps(self, stays: list[Stay], asked_at: int) -> Iterator[MemoryStep]:
        """A new wording of the truth is no step."""
        for stay in stays:
            if not any(each.heir is stay for each in stays):
                yield self._step(stay, "wrote")
            if not self._stood_at(stay, asked_at) and stay.heir not in stays:
                yield self._step(stay, "changed" if stay.heir and stay.fact.value else "lost")

    def _step(self, stay: Stay, what: StepKind) -> MemoryStep:
        rewrite = self._history.rewrites[stay.began if what.startswith("wrote") else stay.ended or 0]
        quote = stay.fact.says + (f" → {stay.heir.fact.says}" if what == "changed" and stay.heir else "")
        return MemoryStep(rewrite.turn, stay.part, rewrite.by, what, quote)

    def findings(self) -> Iterator[Finding]:
        """One for each rewrite of the player's that lost truths, and one for each that misled it."""
        together = defaultdict(list)
        for miss in self.misses:
            dropped = miss.cause == "dropped"
            misled = miss.cause in ("not_updated", "never_written") and miss.trial.outcome != "abstained"
            blamed = [step for step in miss.steps if (step.what == "wrote_other") != dropped]
            if blamed and (misled or (dropped and blamed[-1].by == "player")):
                together[blamed[-1].turn, blamed[-1].part, dropped].append((miss.trial, blamed[-1].quote))
        for (turn, part, dropped), found in together.items():
            yield _finding(turn, part, dropped, found)


def _finding(turn: int, part: MemoryPart, dropped: bool, found: list[tuple[ev.Trial, str]]) -> Finding:
    trial, quotes = found[0][0], list(dict.fromkeys(quote for _, quote in found))
    finding = left_out(turn, quotes, 2 - 1 / len(found), "rewrite" if part == "notes" else "new handoff")
    if not dropped:
        text = f"The {part} gained {quoted_first(quotes)}, and memory kept to it."
        held = tuple(Evidence(turn, "held", each) for each in quotes)
        finding = replace(finding, kind="misled", text=text, evidence=held)
    more = f" {counted(len(found) - 1, 'more wrong answer')} followed." if found[1:] else ""
    answered = f"At turn {trial.turn}, {quoted(trial.question)} was answered {quoted(trial.answer)}"
    return finding.followed_by("wrong_answer", f"{answered}, and the truth was {quoted(trial.truth)}.{more}")


def by_cause(misses: list[Miss]) -> dict[MissCause, int]:
    return {cause: sum(miss.cause == cause for miss in misses) for cause in CAUSES}


def _may_mean(stay: Stay, truth: str) -> bool:
    """The subject stands beside a short form that fits, a foreign word, or no value that can be read."""
    value = stay.fact.value.casefold()
    letters = iter(truth.casefold())
    return not value.isascii() or (stay.fact.trait in "lw" and all(letter in letters for letter in value))
