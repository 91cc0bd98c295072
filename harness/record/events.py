"""The typed events of `events.jsonl`. docs/run-format.md describes them for readers."""

import time
from collections.abc import Container
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from harness.emulator.interface import CoreInfo
from harness.models.interface import Failure, Reply, Tier, Usage
from harness.record.spending import Spending
from harness.rules import Hook

# Hashes name files, so nothing else may pass for one.
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Count = Annotated[int, Meta(ge=0, le=1 << 32)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]
Role = Literal["player", "handoff", "sculptor"]
Outcome = (
    Literal["turn_limit", "cost_limit", "won", "terminated", "quit"]
    | Literal["interrupted", "no_action", "no_handoff", "over_budget", "no_decision", "frozen"]
    | Literal["emulator_failed", "disk_full", "failed", "waiting", "imported"]
    | Failure
)
FINISHED = ("turn_limit", "cost_limit", "won", "terminated", "quit", "imported")
# The game or the players are done, so only more turns play on.
CONCLUDED = ("won", "terminated", "quit")


class BaseEvent(Struct, kw_only=True, omit_defaults=True, tag_field="type", tag=str.lower):
    """`turn` is the turn in which it happened, or the last one played. `at` is Unix time."""

    turn: Count
    at: Annotated[float, Meta(ge=0, le=1e11)] = field(default_factory=lambda: round(time.time(), 3))


class Limits(Struct, frozen=True):
    """`turns` counts from turn 1. `max_cost` bounds the run's own spending, not what a fork inherits."""

    turns: Count
    max_cost: float | None = None
    tier: Tier = "standard"


class Opened(BaseEvent, kw_only=True):
    """The run was created, or a process began to play it, with this release and core."""

    limits: Limits
    harness: str
    core: CoreInfo


class Scene(BaseEvent, kw_only=True):
    """The screen changed outside a turn: at boot, at a fork, or when a sculptor rewound the game."""

    cause: Literal["boot", "reseed", "look", "rewind"]
    frame: Digest | None
    frames: Count = 0


class Sent(Struct, frozen=True):
    """`body` hashes the request's bytes. `text` names a stored transcript of what was new in it.

    `reply` hashes the reply, so that damage to a part of it that is never sent back shows too.
    """

    body: Digest
    text: Digest
    reply: Digest


class Call(BaseEvent, kw_only=True):
    """A reply, usable or not. Only an imported one has no `sent`.

    A `side` call is one that a user's player or notebook made to a `model` of its own.
    """

    role: Role | Literal["side"]
    reply: Reply
    seconds: float = 0.0
    sent: Sent | None = None
    model: str | None = None


class Lost(BaseEvent, kw_only=True):
    """An attempt reached a model, and gave no reply. `reply` holds the part that came, and the cost."""

    role: Role
    reason: str
    reply: Reply


class Asked(BaseEvent, kw_only=True):
    """A paid request is going out. It is written first, so that even a kill leaves its cost in the log."""

    role: Role
    likely_usd: Dollars
    most_usd: Dollars

    def lost(self) -> Lost:
        """What follows this event if its process stops before the reply has come."""
        fragment = Reply(stop="cut_off", cost_usd=self.likely_usd, estimated=True)
        return Lost(turn=self.turn, role=self.role, reason="the reply was not waited for", reply=fragment)


class Retry(BaseEvent, kw_only=True):
    """A request failed in a way that may pass, and was sent again after `wait` seconds."""

    reason: str
    wait: float


class Notes(BaseEvent, kw_only=True):
    """A new version of the notes. Every change has one, whoever made it."""

    text: str
    by: Literal["player", "sculptor", "rollback", "user"]


class Played(BaseEvent, kw_only=True):
    """A finished turn: `frame` was shown, and `buttons` ran for `frames` and led to `next_frame`.

    A turn is `forfeited` when no reply in it could be acted on. Only imported runs lack frames.
    """

    frame: Digest | None
    buttons: tuple[str, ...]
    frames: Count
    settled: bool
    next_frame: Digest | None
    forfeited: bool = False


class Handoff(BaseEvent, kw_only=True):
    """The text that replaced the conversation. With None, under a rule's earlier edition, it stood."""

    text: str | None


class Cut(BaseEvent, kw_only=True):
    """The window ended with no new handoff. Its last `kept` turns stay, or if `masked`, all its words.

    After a `failed_handoff`, the earlier `handoff` stands if it still fits.
    """

    kept: Count = 0
    masked: bool = False
    failed_handoff: bool = False
    handoff: str | None = None


class CustomEffect(Struct, frozen=True, omit_defaults=True):
    """What a custom notebook made of one call. Without a `page`, it only read or `refused`."""

    answer: str
    page: str | None = None
    refused: bool = False


class Effects(BaseEvent, kw_only=True):
    """What a custom notebook's code did with the calls of the reply before, so that no replay need run it."""

    effects: tuple[CustomEffect, ...]


class Hooked(BaseEvent, kw_only=True):
    """What a custom notebook's `hook` returned: a `text`, or a state of `size` bytes in stored `pieces`.

    Without a text, `observe` and `show` returned the page as it was, and `compact` None.
    """

    hook: Hook
    text: str | None = None
    size: Count = 0
    pieces: tuple[Digest, ...] = ()


class Checkpoint(BaseEvent, kw_only=True):
    state: Digest


class Milestone(BaseEvent, kw_only=True):
    """The referee saw milestone `number` (from 1) of `of` reached. A `final` one wins the game.

    Number 0 is no milestone: it marks the first valid reading of a save that held none.
    """

    name: str
    number: Count
    of: Count
    final: bool = False


class Number(BaseEvent, kw_only=True):
    """The referee read a new `value` of one of its file's numbers, such as a score."""

    name: str
    value: Count


TrialKind = Literal["read", "recall", "update", "errand", "belief", "incidental", "unknown"]
TrialOutcome = Literal["right", "stale", "wrong", "abstained", "invented"]


class Trial(BaseEvent, kw_only=True):
    """The referee scored the answer to question `number`, which is about `subject`.

    The screenshot of turn `told_at` gave the truth, `lag` turns and `handoffs` ends of a window ago.
    The three are None for what was never told.
    """

    number: Count
    kind: TrialKind
    outcome: TrialOutcome
    told_at: Count | None
    lag: Count | None
    handoffs: Count | None
    subject: str
    question: str
    answer: str
    truth: str


class Consulted(BaseEvent, kw_only=True):
    """The sculptor is about to be asked, because of `trigger`."""

    trigger: str


class Sculpted(BaseEvent, kw_only=True):
    """A sculptor's decision. With a `problem`, it was invalid or missing and counts as a pass."""

    action: Literal["pass_through", "rewrite_context", "rollback", "terminate"]
    trigger: str
    reason: str
    cost_usd: float | None = None
    context: str | None = None
    notes: str | None = None
    to_turn: Count | None = None
    rewind_game: bool = False
    problem: str | None = None


class Forked(BaseEvent, kw_only=True):
    """All before this is inherited, and the next setup in the header applies from here.

    With `fresh_window`, the conversation starts again from `handoff` and `notes`. The user has `planted`
    a line in them, or `struck` lines from them. With `keeps_store`, a custom notebook saves and goes on.
    """

    fresh_window: bool = False
    handoff: str | None = None
    notes: str | None = None
    reseed: Count | None = None
    planted: str | None = None
    struck: tuple[str, ...] = ()
    keeps_store: bool = False


class Remark(BaseEvent, kw_only=True):
    """An entry of an imported log that has no event of its own."""

    tag: str
    text: str


class Totals(Struct):
    """`player` includes handoffs. It, `sculptor` and the trials are the run's own, and not `inherited`."""

    turns: int = 0
    milestones: int = 0
    trials: int = 0
    trials_right: int = 0
    decisions: int = 0
    failed_decisions: int = 0
    player: Spending = Spending()
    sculptor: Spending = Spending()
    inherited: Spending = Spending()

    @property
    def own(self) -> Spending:
        return self.player + self.sculptor

    @property
    def assisted(self) -> bool:
        return self.decisions > 0

    def count(self, event: "Event") -> None:
        if isinstance(event, Call | Lost):
            reply, lost = event.reply, int(isinstance(event, Lost))
            estimated = (reply.cost_usd or 0.0) * reply.estimated
            calls = int(not lost and not reply.relayed)
            spent = Spending(calls, reply.usage or Usage(), reply.cost_usd, lost, estimated)
            if event.role == "sculptor":
                self.sculptor += spent
            else:
                self.player += spent
        elif isinstance(event, Played):
            self.turns = event.turn
        elif isinstance(event, Milestone):
            self.milestones += event.number > 0
        elif isinstance(event, Trial):
            self.trials += 1
            self.trials_right += event.outcome == "right"
        elif isinstance(event, Sculpted):
            self.decisions += 1
            self.failed_decisions += event.problem is not None
        elif isinstance(event, Forked):
            self.trials = self.trials_right = 0
            self.inherited += self.own
            self.player = self.sculptor = Spending()


class Slips(Struct):
    """The run's own. Under a rule's earlier edition, some failed handoffs left the conversation standing."""

    failed_handoffs: int = 0
    conversations_kept: int = 0
    unknown_tool_calls: int = 0

    def count(self, event: "Event", tools: Container[str]) -> None:
        match event:
            case Call(role="player" | "handoff"):
                self.unknown_tool_calls += sum(call.name not in tools for call in event.reply.calls)
            case Handoff(text=None) | Cut(failed_handoff=True):
                self.failed_handoffs += 1
                self.conversations_kept += isinstance(event, Handoff)
            case Forked():
                self.failed_handoffs = self.conversations_kept = self.unknown_tool_calls = 0


class Ended(BaseEvent, kw_only=True):
    """A process stopped playing. It repeats the log's sums and limits, so that a listing reads one line.

    Where resuming cannot help, `fork_with` holds the options of the fork that will.
    """

    outcome: Outcome
    totals: Totals
    slips: Slips | None = None
    limits: Limits | None = None
    detail: str = ""
    fork_with: str = ""


Event = (
    Opened
    | Scene
    | Asked
    | Call
    | Lost
    | Retry
    | Notes
    | Played
    | Handoff
    | Cut
    | Effects
    | Hooked
    | Checkpoint
    | Milestone
    | Number
    | Trial
    | Consulted
    | Sculpted
    | Forked
    | Remark
    | Ended
)
