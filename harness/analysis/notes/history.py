"""All that the notes and the handoff have held, and when each fact of them was first written."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from harness.analysis.notes.cues import FactRole
from harness.analysis.notes.facts import Fact, Placed
from harness.analysis.notes.pages import read_page
from harness.analysis.notes.tokens import content_of
from harness.analysis.notes.tracker import Rewrite, Stay, Tracker
from harness.games.terms import NO_TERMS, Terms
from harness.record.events import Event, Played
from harness.record.held import MemoryLog, MemoryPart

_REWORDED = 0.75


class Origin(Struct, frozen=True, kw_only=True):
    """`text` is `page[start:end]` of its `part`, in code points. With its subject, it `says` that.

    It was first `written_in` a part at `turn`, whose screenshot is `frame`, and has `survived` so many
    rewrites of the notes. It last `returned` after an absence, or was `reworded` by a word that is no name
    or number, at those turns. A reworded one is not `exact`.
    """

    part: MemoryPart
    start: int
    end: int
    text: str
    says: str
    section: str
    role: FactRole
    turn: int
    by: str
    written_in: MemoryPart
    survived: int
    reworded: int | None
    returned: int | None
    exact: bool
    frame: str | None


class NotesHistory:
    """`add` takes one event at a time, so that a run in progress can be followed."""

    def __init__(self, events: Iterable[Event] = (), terms: Terms = NO_TERMS) -> None:
        self.tracker, self.memory = Tracker(terms, remember=1 << 15), MemoryLog()
        self.rewrites: list[Rewrite] = []
        self.versions: list[Rewrite] = []  # Those of the notes.
        self._frames: dict[int, str | None] = {}
        self._by_word: dict[str, list[Stay]] = defaultdict(list)
        self._indexed = 0
        self._holders: dict[object, tuple[int, list[Stay]]] = {}
        self._versions_through: list[int] = []
        for event in events:
            self.add(event)

    def add(self, event: Event) -> Rewrite | None:
        if isinstance(event, Played):
            self._frames[event.turn] = event.frame
        held = self.memory.add(event)
        if held is None or not held.is_new:
            return None
        self.rewrites.append(rewrite := self.tracker.rewrite(held.turn, held.text, held.by, held.part))
        if held.part == "notes":
            self.versions.append(rewrite)
        self._versions_through.append(len(self.versions))
        return rewrite

    @property
    def last_turn(self) -> int:
        return next(reversed(self._frames), 0)

    def with_words(self, words: frozenset[str], since: int = 0) -> Iterator[Stay]:
        """The stays with all of them that began at rewrite `since` or later, in order."""
        for rewrite in self.rewrites[self._indexed :]:  # Only now, since `stats` never asks.
            for stay in rewrite.added:
                for word in stay.fact.around:
                    self._by_word[word].append(stay)
        self._indexed = len(self.rewrites)
        fewest = min((self._by_word.get(word, []) for word in words), key=len, default=[])
        first = bisect_left(fewest, since, key=lambda stay: stay.began)
        return (fewest[at] for at in range(first, len(fewest)) if words <= fewest[at].fact.around)

    def blame(self) -> list[Origin]:
        """Of the notes and the handoff as they stand."""
        latest = {rewrite.part: rewrite for rewrite in self.rewrites}
        pages = (latest[part] for part in self.tracker.texts if part in latest)
        return [origin for page in pages for origin in self.origins(page, len(self.rewrites) - 1)]

    def origins(self, page: Rewrite, now: int) -> list[Origin]:
        """Of a page, as of rewrite number `now`."""
        return [self._origin(placed, page, now) for placed in read_page(page.text, self.tracker.terms)]

    def _origin(self, placed: Placed, page: Rewrite, now: int) -> Origin:
        stays, reworded = self._holding(placed.fact, now), None
        while (earlier := stays[0].forerunner) and _only_adds_a_word(placed.fact, earlier):
            stays, reworded = self._holding(earlier, stays[0].began - 1) + stays, reworded or stays[0].turn
        survived, returned, reach = 0, None, stays[0].began
        for stay in stays:
            last = now if stay.ended is None else min(now, stay.ended - 1)
            if stay.began > reach + 1:
                returned, reach = stay.turn, stay.began
            survived += max(0, self._versions_through[last] - self._versions_through[reach])
            reach = max(reach, last)
        first = self.rewrites[stays[0].began]
        return Origin(
            part=page.part,
            start=placed.start,
            end=placed.end,
            text=page.text[placed.start : placed.end],
            says=placed.fact.says,
            section=placed.fact.label,
            role=placed.fact.role,
            turn=first.turn,
            by=first.by,
            written_in=first.part,
            survived=survived,
            reworded=reworded,
            returned=returned,
            exact=reworded is None,
            frame=self._frames.get(first.turn),
        )

    def _holding(self, fact: Fact, now: int) -> list[Stay]:
        """Version after version has the same fact, so each rewrite is searched for it only once."""
        wording = fact.key, fact.text, fact.says, fact.words, fact.value
        searched, stays = self._holders.get(wording, (0, []))
        stays += (stay for stay in self.with_words(fact.words, searched) if stay.fact.holds(fact))
        self._holders[wording] = len(self.rewrites), stays
        return stays[: bisect_right(stays, now, key=lambda stay: stay.began)]


def _only_adds_a_word(new: Fact, old: Fact) -> bool:
    is_near = old.words < new.words and len(old.words) >= _REWORDED * len(new.words)
    added = (
        new.text[token.start : token.end] for token in content_of(new.text) if token.word not in old.words
    )
    return is_near and all(map(str.islower, added)) and old.negative == new.negative
