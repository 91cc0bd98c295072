"""A user's own notebook. Its code runs only in play: what it did is recorded, and read back from the log."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from harness import prompts
from harness.errors import InputError, is_disk_full
from harness.memory.journal import MethodCall, ObservedTurn
from harness.memory.notebooks.base import READS, Kind
from harness.models.interface import ModelError, Request, Tool
from harness.record.events import CustomEffect
from harness.rules import Rule
from harness.tools import Effect, Mistake

MAX_ANSWER_CHARS = 100_000


class Refuse(Exception):
    """Raise it in a notebook's `call` to refuse that call. The player is told its text."""


class Notebook:
    """Subclass it. `prompt` tells the player about the notebook, and `tools` are offered to it.

    Every other member is optional. `memory_bytes` is set for it, to the rule's budget or None.
    """

    prompt: str
    tools: Sequence[Tool] = ()
    memory_bytes: int | None = None

    def call(self, page: str, tool: str, arguments: dict[str, Any]) -> tuple[str, str]:
        """The new page, and the answer for the player."""
        raise NotImplementedError

    def observe(self, page: str, turn: ObservedTurn) -> str | None:
        """After each turn: the new page. None leaves it."""
        return page

    def show(self, page: str) -> str:
        """Once a turn: the text beside the screenshot."""
        return page

    def compact(self, page: str, request: Request) -> str | None:
        """When a window ends: the handoff, or None to ask the player `request`."""
        return None

    def save(self) -> bytes:
        """When a window ends: all that it keeps outside the page. A new object then loads that."""
        return b""

    def load(self, state: bytes) -> None:
        """Take up what `save` returned."""


class Custom(Kind):
    texts: ClassVar = {"too_many_reads": prompts.TOO_MANY_READS}
    max_reads = READS

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self._code: Notebook | None = None
        self._reads = 0
        self.effects: deque[CustomEffect] = deque()
        self.accepted: list[MethodCall] = []
        self.failure: Exception | None = None

    def offer(self) -> tuple[Tool, ...]:
        return self.rule.notebook.tools if self.rule.notebook else ()

    def expect(self, effects: Sequence[CustomEffect]) -> None:
        """The calls that are read next had these effects. Those that it took gather in `accepted`."""
        self.effects = deque(effects)
        self.accepted = []

    @contextmanager
    def running(self, code: Notebook, reads_made: int = 0) -> Iterator[deque[CustomEffect]]:
        """Within it each call runs `code` and adds to `effects`. Outside, each call takes one from there."""
        self._code = code
        self._reads = reads_made
        self.effects = deque()
        self.failure = None
        try:
            yield self.effects
        finally:
            self._code = None

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        if self._code:
            effect = self._run(self._code, page, tool, arguments)
            self.effects.append(effect)
        elif self.effects:
            effect = self.effects.popleft()
            if self.rule.hooks and not effect.refused:
                self.accepted.append(MethodCall("call", (page, tool, arguments)))
        else:
            raise InputError("The log lacks what the custom notebook did with a call.")
        if effect.refused:
            raise Mistake(effect.answer)
        return Effect(effect.answer, effect.page)

    def _run(self, code: Notebook, page: str, tool: str, arguments: dict[str, Any]) -> CustomEffect:
        """A call that breaks the code is refused, or every resume would meet it again."""
        assert self.rule.notebook
        # Only running a call shows whether it reads, so once the readings are spent, none runs.
        if 0 < (limit := self.rule.notebook.max_reads) <= self._reads:
            return CustomEffect(self.say("too_many_reads", limit=limit), refused=True)
        try:
            match code.call(page, tool, arguments):
                case (str(written), str(answer)) if answer.strip() and len(answer) <= MAX_ANSWER_CHARS:
                    (written + answer).encode()  # Half a surrogate pair cannot be stored.
                    self._reads += written == page
                    return CustomEffect(answer, None if written == page else written)
            fault = "must return the page and an answer that is not blank, as strings"
            raise InputError(
                f"{type(code).__name__}.call {fault}. That call is refused, and the run can go on."
            )
        except Refuse as refusal:
            return CustomEffect(str(refusal).strip() or "refused", refused=True)
        except Exception as error:
            if isinstance(error, ModelError) or is_disk_full(error):  # The call may yet succeed.
                raise
            self.failure = error
        return CustomEffect("refused", refused=True)
