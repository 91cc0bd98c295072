"""A run in one row, for listings."""

from msgspec import Struct

from harness.analysis.scorecard import Scorecard, scorecard
from harness.record.events import Ended
from harness.record.run import Run


class Summary(Struct, kw_only=True):
    """`cost_usd` is the run's own spending, the sculptor's included, and None where it is unknown.

    `milestones` is None for a run with no milestones to reach, and `seed` for an imported one.
    It answered so many `trials`, and the share right is `trials_right` of `trials_due`.
    """

    id: str
    name: str
    path: str
    created: float
    model: str
    rule: str
    fingerprint: str
    game: str
    seed: int | None
    status: str
    turns: int
    turn_limit: int | None
    milestones: int | None
    trials: int
    trials_right: int
    trials_due: int
    retention: float | None
    failed_handoffs: int
    unknown_tool_calls: int | None
    cost_usd: float | None
    player_cost_usd: float | None
    sculptor_cost_usd: float | None
    inherited_cost_usd: float | None
    cache_hit_rate: float | None
    assisted: bool
    external: bool
    imported: bool
    parent: str | None
    parent_id: str | None
    parent_turn: int | None


def summarise(run: Run, ending: Ended | None = None, card: Scorecard | None = None) -> Summary:
    """`ending` stands in for the log's own, for a run that has only just stopped."""
    card = card or scorecard(run, ending)
    header, setup = run.header, run.header.setup
    totals, limits = (ending.totals, ending.limits) if ending else (run.totals, run.limits)
    parent = header.lineage[-1] if header.lineage else None
    usage = totals.own.usage
    # Nothing is known of what an outside player spends, before its first reply either.
    is_unknown = setup.model.external and not totals.player.calls
    return Summary(
        id=header.id,
        name=run.name,
        path=str(run.path),
        created=header.created,
        model=setup.model.name,
        rule=setup.rule_name,
        fingerprint=setup.fingerprint,
        game=header.rom.name,
        seed=None if header.imported else header.seed,
        status=ending.outcome if ending else run.status,
        turns=totals.turns,
        turn_limit=limits.turns if limits else None,
        milestones=totals.milestones if "milestone" in (header.milestones or {}) else None,
        trials=len(card.trials.asked) if card.trials else 0,
        trials_right=card.trials.right.count if card.trials else 0,
        trials_due=card.trials.right.of if card.trials else 0,
        retention=card.retention,
        failed_handoffs=card.failed_handoffs,
        unknown_tool_calls=card.unknown_tool_calls,
        cost_usd=None if is_unknown else totals.own.cost_usd,
        player_cost_usd=None if is_unknown else totals.player.cost_usd,
        sculptor_cost_usd=totals.sculptor.cost_usd,
        inherited_cost_usd=totals.inherited.cost_usd,
        cache_hit_rate=usage.cache_read / usage.input if usage.input else None,
        assisted=setup.sculptor is not None or totals.assisted,
        external=run.external,
        imported=header.imported,
        parent=parent.name if parent else None,
        parent_id=parent.id if parent else None,
        parent_turn=parent.turn if parent else None,
    )
