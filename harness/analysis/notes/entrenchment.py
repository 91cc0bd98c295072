"""Beliefs that may have hardened: stamped as certain and left alone, or held while nothing moved."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness.analysis.notes.cues import Cue, is_certain, names_obstacle
from harness.analysis.notes.findings import Evidence, Finding, quoted
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.tracker import Stay
from harness.analysis.stalls import Stall

_STAMPED_TURNS = 100
_LONG_STALL_TURNS = 80
# A belief may be written down only after the first few bumps. Any later, it is an effect of the stall.
_ONSET_TURNS = 20
_SWEEPING = Cue("all any every no nothing never", "所有 任何 全部")


def find_entrenched(history: NotesHistory, stalls: list[Stall]) -> Iterator[Finding]:
    """Many beliefs stand through any long stall, so only the weightiest is said to lead to it."""
    during = defaultdict(list)
    for first, last, words in _beliefs(history):
        start = first.turn
        end = history.last_turn if last.ended is None else history.rewrites[last.ended].turn
        if end - start < _LONG_STALL_TURNS or len(first.fact.meanings) < 2 or first.fact.role == "done":
            continue
        certain, obstacle = is_certain(words), names_obstacle(words) and first.fact.role != "goal"
        if not (certain or obstacle):
            continue
        overlaps = {stall: max(0, min(end, stall.end) - max(start, stall.start)) for stall in stalls}
        stall = max(stalls, key=overlaps.__getitem__, default=None)
        stalled = sum(overlaps.values()) if stall and overlaps[stall] >= _LONG_STALL_TURNS else 0
        how = "was stamped as certain and stood" if certain else "stood"
        text = f"{quoted(first.fact.says)} may have hardened: it {how} for {end - start:,} turns"
        finding = Finding(
            kind="entrenched",
            turn=start,
            until=end,
            text=text + (f", {stalled:,} of them stalled." if stalled else "."),
            weight=1 + 1.5 * (certain + obstacle) + _SWEEPING(words) / 2 + min(6, stalled / 150),
            evidence=() if last is first else (Evidence(last.turn, "last wording", last.fact.says),),
        )
        if stall and stalled and start <= stall.start + _ONSET_TURNS:
            during[stall].append(finding)
        elif (stalled and obstacle) or (certain and end - start >= _STAMPED_TURNS):
            yield finding
    for found in during.values():
        likeliest, *rest = sorted(found, key=lambda each: (-each.weight, each.turn))
        yield from (replace(likeliest, consequence="stall"), *rest)


def _beliefs(history: NotesHistory) -> Iterator[tuple[Stay, Stay, str]]:
    """The first and last wording of each, and its words with any stamp after it, as "This is confirmed"."""
    followed: set[Stay] = set()
    for rewrite in history.versions:
        for at, first in enumerate(rewrite.added):
            last = first
            while first not in followed and last.heir and _stance(last.heir) == _stance(first):
                followed.add(last := last.heir)
            if first not in followed:
                stamps = (
                    each.fact.text for each in rewrite.added[at + 1 : at + 2] if len(each.fact.words) == 1
                )
                yield first, last, " ".join([first.fact.says, *stamps])


def _stance(stay: Stay) -> tuple[bool, bool, bool]:
    return stay.fact.negative, is_certain(stay.fact.says), names_obstacle(stay.fact.says)
