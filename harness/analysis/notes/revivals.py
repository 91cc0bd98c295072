"""A goal that is set again after the notes had called it done. It needs no hindsight, so the gate uses it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from harness.analysis.notes.facts import Fact
from harness.analysis.notes.findings import Evidence, Finding, left_out, quoted
from harness.analysis.notes.tracker import Rewrite, Stay
from harness.analysis.notes.words import meanings_of

STILL_SAID = 0.6
_REMEMBERED = 100
# A goal that is back sooner, beside its achievement, is only being finished.
_PASSING_TURNS = 10
_GET, _DELIVER = meanings_of("get"), meanings_of("deliver")


@dataclass
class Achievement:
    """`done` settled a `goal`, which had stood until turn `met`. The notes `lost` the record at that turn."""

    goal: Fact
    met: int
    done: Stay
    lost: int | None = None


class Revivals:
    def __init__(self) -> None:
        self._done: list[Stay] = []
        self._past_goals: deque[tuple[Fact, int]] = deque(maxlen=_REMEMBERED)
        self._achievements: deque[Achievement] = deque(maxlen=_REMEMBERED)

    def add(self, rewrite: Rewrite) -> list[Finding]:
        """For each rewrite of the notes. What another undoes or replaces is no lapse of the player's."""
        self._follow(rewrite)
        if rewrite.by != "player":
            self._achievements.clear()
        findings: list[Finding] = []
        for goal in (stay for stay in rewrite.added if stay.fact.role == "goal"):
            if revived := next((each for each in self._achievements if _revives(goal, each)), None):
                findings += _findings(goal, revived)
                others = (each for each in self._achievements if each.done is not revived.done)
                self._achievements = deque(others, maxlen=_REMEMBERED)
        return findings

    def _follow(self, rewrite: Rewrite) -> None:
        gone = [(stay.fact, rewrite.turn) for stay in rewrite.removed if stay.fact.role == "goal"]
        news = [stay for stay in rewrite.added if stay.fact.role == "done"]
        before, self._done = self._done, [stay for stay in self._done if stay.ended is None] + news
        for done in self._done:
            is_news = done.began == rewrite.number and not (
                done.forerunner and done.forerunner.role == "done"
            )
            goals = [*self._past_goals, *gone] if is_news else gone
            self._achievements += (Achievement(*goal, done) for goal in goals if _settles(done.fact, goal[0]))
        self._past_goals += gone
        for each in self._achievements if before != self._done else ():
            is_said = any(each.done.fact.share_in(stay.fact.meanings) >= STILL_SAID for stay in self._done)
            each.lost = None if is_said else each.lost or rewrite.turn


def _settles(done: Fact, goal: Fact) -> bool:
    """Whether the achievement leaves nothing of the goal to do. What was delivered was also fetched."""
    did, wants, shared = done.deeds, goal.deeds, done.topic & goal.topic
    if not did or not wants:
        return 2 * len(shared) > max(len(done.topic), len(goal.topic) / 2)
    is_undelivered = wants & _DELIVER and not did & _DELIVER
    return bool(shared and not is_undelivered and (did & wants or (did & _DELIVER and wants & _GET)))


def _revives(stay: Stay, achieved: Achievement) -> bool:
    """Whether it is the old errand, and not another of its kind, such as a parcel for someone else."""
    new, old, done = stay.fact, achieved.goal, achieved.done.fact
    key, before = new.topic & done.topic & old.topic, stay.forerunner
    if stay.turn == achieved.met or not key or (before and before.role == "goal" and key <= before.topic):
        return False
    if achieved.lost is None:
        is_the_same = bool(old.deeds) and (new.topic, new.deeds) == (old.topic, old.deeds)
        return is_the_same and done.topic <= old.meanings and stay.turn - achieved.met >= _PASSING_TURNS
    known, just_lost = old.meanings | done.meanings, achieved.lost == stay.turn
    is_renumbered = any("#" in word for word in new.topic - known)
    is_settled = _settles(done, new) or (just_lost and not new.deeds)
    return is_settled and not is_renumbered and new.share_in(known) >= (0.25 if just_lost else 0.75)


def _findings(goal: Stay, achieved: Achievement) -> Iterator[Finding]:
    done, lost = achieved.done, achieved.lost
    said = f"{quoted(done.fact.text)} from turn {done.turn}" + (f" to {lost}" if lost else "")
    earlier = Evidence(achieved.met - 1, "earlier goal", achieved.goal.says)
    yield Finding(
        kind="resurrected",
        turn=goal.turn,
        text=f"A finished goal seems to be back: {quoted(goal.fact.text)}. The notes had said {said}.",
        weight=10 if lost else 6,
        consequence="repeated_work",
        evidence=(earlier, Evidence(done.turn, "achieved", done.fact.says)),
    )
    if lost:
        yield left_out(lost, [done.fact.says], 9).followed_by(
            "repeated_work", f"Its goal was set again at turn {goal.turn}."
        )
