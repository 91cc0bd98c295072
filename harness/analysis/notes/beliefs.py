"""Following each statement from one version of the notes to the next, in bounded memory."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.matching import likeness, pair
from harness.analysis.notes.statements import ParsedPage, Statement, read_page

_RETURNED = 0.75
_REMEMBERED_WORDS = 4096
_REMEMBERED_PER_WORD = 8


class Belief(Struct, frozen=True, gc=False, kw_only=True):
    """A statement through all its wordings. In version `n` it has survived `n - base` rewrites."""

    id: int
    statement: Statement
    turn: int
    base: int
    reworded: int | None = None
    returned: int | None = None


class LostBelief(Struct, frozen=True, gc=False):
    """A belief that the rewrite at `turn`, which made `version`, left out."""

    belief: Belief
    turn: int
    version: int

    @property
    def survived(self) -> int:
        return self.version - 1 - self.belief.base


class Rewrite(Struct, frozen=True, gc=False, kw_only=True):
    """`beliefs` matches `page.statements`. `added` includes those in `returned`. Versions count from 1."""

    version: int
    turn: int
    by: str
    text: str
    old_text: str
    page: ParsedPage
    beliefs: list[Belief]
    added: list[Belief]
    removed: list[LostBelief]
    returned: list[LostBelief]


class LostBeliefIndex:
    """Lost beliefs by their words. A rare word keeps its few for long, and a common one only the latest."""

    def __init__(self) -> None:
        self._by_word: dict[str, deque[LostBelief]] = {}

    def add(self, lost: LostBelief) -> None:
        for word in sorted(lost.belief.statement.words):
            losses = self._by_word.pop(word, None) or deque(maxlen=_REMEMBERED_PER_WORD)
            losses.append(lost)
            self._by_word[word] = losses
        while len(self._by_word) > _REMEMBERED_WORDS:
            del self._by_word[next(iter(self._by_word))]

    def sharing(self, words: frozenset[str]) -> list[LostBelief]:
        """The latest loss of each belief that has any of `words`, latest first."""
        return _latest_first(lost for word in words for lost in self._by_word.get(word, ()))

    def nested_with(self, words: frozenset[str]) -> list[LostBelief]:
        """Those that only add to `words`, or only omit some. A word swapped for another makes a new claim."""
        return _latest_first(
            lost
            for word in words
            for lost in self._by_word.get(word, ())
            if (old := lost.belief.statement.words) <= words or old >= words
        )


def _latest_first(losses: Iterable[LostBelief]) -> list[LostBelief]:
    latest: dict[int, LostBelief] = {}
    for lost in sorted(losses, key=lambda lost: (-lost.version, lost.belief.id)):
        latest.setdefault(lost.belief.id, lost)
    return list(latest.values())


class BeliefTracker:
    def __init__(self) -> None:
        self.text = ""
        self.beliefs: list[Belief] = []
        self.lost_by_role = {role: LostBeliefIndex() for role in ("done", "goal", "fact")}
        self._statements: list[Statement] = []
        self._version = self._count = 0

    def rewrite(self, turn: int, text: str, by: str = "player") -> Rewrite:
        self._version += 1
        page = read_page(text)
        sources = pair(self._statements, page.statements)
        gone = sorted(set(range(len(self.beliefs))).difference(sources))
        removed = [LostBelief(self.beliefs[index], turn, self._version) for index in gone]
        held = {belief.id for belief in self.beliefs}
        beliefs, added, returned = [], [], []
        for statement, source in zip(page.statements, sources, strict=True):
            if source is not None:
                belief = self.beliefs[source]
                if belief.statement is not statement:
                    belief = _restated(belief, statement, turn)
            elif lost := self._earlier_life(statement, held):
                belief = _restated(lost.belief, statement, turn)
                belief = replace(belief, base=self._version - lost.survived, returned=turn)
                held.add(belief.id)
                returned.append(lost)
                added.append(belief)
            else:
                self._count += 1
                belief = Belief(id=self._count, statement=statement, turn=turn, base=self._version)
                added.append(belief)
            beliefs.append(belief)
        self._keep_lost(removed, by)
        rewrite = Rewrite(
            version=self._version,
            turn=turn,
            by=by,
            text=text,
            old_text=self.text,
            page=page,
            beliefs=beliefs,
            added=added,
            removed=removed,
            returned=returned,
        )
        self.text, self.beliefs, self._statements = text, beliefs, page.statements
        return rewrite

    def _earlier_life(self, statement: Statement, held: set[int]) -> LostBelief | None:
        index = self.lost_by_role.get(statement.role)
        for lost in index.nested_with(statement.words) if index else ():
            if lost.belief.id not in held and likeness(lost.belief.statement, statement) >= _RETURNED:
                return lost
        return None

    def _keep_lost(self, removed: list[LostBelief], by: str) -> None:
        """What a rollback undoes never happened, and a user's page starts a new story."""
        if by == "user":
            self.lost_by_role = {role: LostBeliefIndex() for role in self.lost_by_role}
        elif by != "rollback":
            for lost in removed:
                if index := self.lost_by_role.get(lost.belief.statement.role):
                    index.add(lost)


def _restated(belief: Belief, statement: Statement, turn: int) -> Belief:
    reworded = belief.reworded if statement.text == belief.statement.text else turn
    return replace(belief, statement=statement, reworded=reworded)
