"""The sculptor's own conversation, as a function of the log.

It only grows while the player's window does, so each request is a cached prefix and what is new since.
"""

from msgspec.structs import replace

from harness.memory.context import goes_back
from harness.memory.conversation import Conversation
from harness.models.interface import Message, Reply, Request, Screenshot, ToolResult, UserMessage
from harness.models.transcript import spell_out
from harness.record import events as ev
from harness.record.header import SculptorSetup
from harness.rules import fill
from harness.sculptor import actions
from harness.sculptor.allowance import Allowance
from harness.sculptor.policy import policy_of

# How many turns back a rollback can reach. Each is held in memory.
ROLLBACK_REACH = 1000
MAX_FAILURES_RUNNING = 10
MAX_FAILURES_AT_FIRST = 3


class Sculptor:
    may_be_consulted = False
    trigger: str | None = None
    has_answered = False
    _failures_running = 0

    def __init__(self, setup: SculptorSetup) -> None:
        self.setup = setup
        self.policy = policy_of(setup)
        self.allowance = Allowance(self.policy, setup.model)
        wording = self.policy.prompts
        self._system = fill(wording.system, stance=wording.stance)
        self._tools = actions.tools(wording, setup.rewind_game)
        self._forget()

    @property
    def is_failing(self) -> bool:
        """A run that played on so would be labelled assisted, and have had no help."""
        limit = MAX_FAILURES_RUNNING if self.has_answered else MAX_FAILURES_AT_FIRST
        return self._failures_running >= limit

    def _forget(self) -> None:
        self._messages: tuple[Message, ...] = ()
        self._shown = 0

    def notice(self, event: ev.Event) -> None:
        self.allowance.notice(event)
        match event:
            case ev.Played():
                self.may_be_consulted = True
            case ev.Call(role="side") | ev.Hooked(hook="observe"):
                pass
            case ev.Hooked():
                self.may_be_consulted = False
            case ev.Call():
                self.may_be_consulted = False
                self.has_answered |= event.role == "sculptor" and goes_back(event.reply)
            case ev.Ended(outcome="no_decision"):
                self._failures_running = 0
            case ev.Consulted():
                self.may_be_consulted = False
                self.trigger = event.trigger
            case ev.Sculpted():
                self.trigger = None
                self._failures_running = self._failures_running + 1 if event.problem else 0
                if event.action != "pass_through":
                    self._forget()
            case ev.Handoff(text=str()) | ev.Cut():
                self._forget()

    def request(self, player: Conversation, turn: int, rollback_turns: range) -> Request:
        wording = self.policy.prompts
        introduction = [] if self._messages else [fill(wording.introduction, system=player.preamble.system)]
        question = fill(
            wording.question,
            turn=turn,
            trigger=self.trigger,
            notes=player.context.notes,
            first_turn=rollback_turns.start,
            last_turn=rollback_turns.stop - 1,
        )
        parts = _join_texts([*introduction, *spell_out(player.context.messages[self._shown :]), question])
        return Request(system=self._system, tools=self._tools, messages=(*self._messages, UserMessage(parts)))

    def hear(self, player: Conversation, turn: int, rollback_turns: range, reply: Reply) -> ev.Sculpted:
        if goes_back(reply):
            results = (ToolResult(call.id, self.policy.prompts.acknowledgement) for call in reply.calls)
            self._messages = (*self.request(player, turn, rollback_turns).messages, reply, *results)
            self._shown = len(player.context.messages)
        try:
            decision = actions.read_decision(reply, rollback_turns, player.rule, player.context)
        except actions.InvalidDecision as problem:
            return self.passing(turn, str(problem), reply.cost_usd)
        rewinds = self.setup.rewind_game and decision["action"] == "rollback"
        return replace(self.passing(turn, None, reply.cost_usd), rewind_game=rewinds, **decision)

    def passing(self, turn: int, problem: str | None, cost_usd: float | None = 0.0) -> ev.Sculpted:
        return ev.Sculpted(
            turn=turn,
            action="pass_through",
            trigger=self.trigger or "",
            reason="",
            cost_usd=cost_usd,
            problem=problem,
        )


def _join_texts(parts: list[str | Screenshot]) -> tuple[str | Screenshot, ...]:
    """Few blocks, because a cache looks back only so many for its prefix."""
    joined: list[str | Screenshot] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += "\n" + part
        else:
            joined.append(part)
    return tuple(joined)
