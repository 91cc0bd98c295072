"""Whether a gated sculptor may be asked now: its cool-down, its run of rewrites and its budget."""

from harness.models.flex import expected_prices
from harness.models.interface import ModelSettings, Usage
from harness.models.prices import cost_of
from harness.record import events as ev
from harness.sculptor.policy import Policy

# What a consultation is expected to add to the player's context, and to write until one has been seen.
_OWN_PROMPT_TOKENS = 1000
_FIRST_OUTPUT_TOKENS = 500
# Rewrites are no longer "in a row" once this many cool-downs have passed without one.
_QUIET_COOLDOWNS = 10


class Allowance:
    """It counts from the turn at which this sculptor was switched on."""

    _context_tokens = 0
    _longest_output = 0
    _last_consulted: int | None = None
    _last_rewrite = 0
    _rewrites_in_a_row = 0

    def __init__(self, policy: Policy, model: ModelSettings) -> None:
        self._policy = policy
        self._model = model
        self._prices = model.prices
        self._totals = ev.Totals()

    def notice(self, event: ev.Event) -> None:
        if isinstance(event, ev.Call):
            self._totals.count(event)
            usage = event.reply.usage or Usage()
            if event.role == "sculptor":
                self._longest_output = max(self._longest_output, usage.output)
            elif not event.reply.relayed:
                self._context_tokens = usage.input + usage.output
        elif isinstance(event, ev.Opened):
            self._prices = expected_prices(self._model, event.limits.tier)
        elif isinstance(event, ev.Sculpted):
            self._last_consulted = event.turn
            if event.action in ("rewrite_context", "rollback"):
                self._rewrites_in_a_row = self._in_a_row(event.turn) + 1
                self._last_rewrite = event.turn
            elif not event.problem:
                self._rewrites_in_a_row = 0

    def allows(self, turn: int) -> bool:
        policy = self._policy
        rested = self._last_consulted is None or turn - self._last_consulted >= policy.cooldown_turns
        return rested and self._in_a_row(turn) < policy.max_rewrites_in_a_row and self._affordable()

    def _in_a_row(self, turn: int) -> int:
        quiet = turn - self._last_rewrite >= _QUIET_COOLDOWNS * self._policy.cooldown_turns
        return 0 if quiet else self._rewrites_in_a_row

    def _affordable(self) -> bool:
        """Count the coming call too, in dollars where both sides have them, else in tokens, else in calls."""
        player = self._totals.player
        spent = self._totals.sculptor
        share = self._policy.budget_share
        coming = Usage(
            cache_write=self._context_tokens + _OWN_PROMPT_TOKENS,
            output=self._longest_output or _FIRST_OUTPUT_TOKENS,
        )
        if player.cost_usd and self._prices and spent.cost_usd is not None:
            return spent.cost_usd + cost_of(coming, self._prices) <= share * player.cost_usd
        if player.usage.input and (spent.usage.input or not spent.calls):
            return _tokens(spent.usage + coming) <= share * _tokens(player.usage)
        return spent.calls + 1 <= share * player.calls


def _tokens(usage: Usage) -> int:
    return usage.input + usage.output
