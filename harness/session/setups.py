"""From options to a setup: the rule, the player and the sculptor."""

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.memory.designs import refuse_senseless
from harness.models.catalog import resolve_model
from harness.models.functions import named
from harness.models.hosts import BUILTIN, HOSTS, PYTHON
from harness.models.interface import HUMAN, ModelSettings
from harness.record.header import SculptorSetup, Setup
from harness.rules import Rule, fingerprint
from harness.sculptor.policy import find_policy
from harness.session.named_rules import find_rule, with_tool_mode
from harness.session.options import OPTIONS, Options, flag_of, options_of
from harness.session.own_notebook import load_notebook, with_own_notebook
from harness.session.rule_changes import with_settings

AGENT = "agent"
OUTSIDERS = (AGENT, HUMAN)


def choose_setup(options: Options, before: Setup | None = None) -> Setup:
    """The setup of a new run, or of a fork of a run that had `before`."""
    rule_name, rule = _choose_rule(options, before)
    earlier = before.model if before else None
    if (model := choose_model(options, earlier, _outsider(options, earlier))) is None:
        raise InputError("Name a player with --model, such as kimi-k3, or explorer, which needs no key.")
    if options.name is not None and not model.external:
        raise InputError(f"--name is for --model {AGENT} or {HUMAN}. Any other player keeps its own name.")
    if options.one_window and not model.one_window:
        raise InputError(f"--one-window is for --model {AGENT}, which keeps a context of its own.")
    refuse_senseless(rule)
    if rule.handoff_tokens and model.provider in (BUILTIN, PYTHON):
        raise InputError(f"handoff_tokens needs a host's counts of tokens, and {model.name} has none.")
    if rule.json_mode and model.external:
        raise InputError(
            "JSON mode is for models that cannot call tools, and a player from outside is given tools. "
            "Use --tool-mode native."
        )
    host = HOSTS.get(model.provider)
    if rule.window_kind == "compacted" and not (host and host.compaction_headers):
        raise InputError(
            f"Under {rule_name} the host writes the summary. Only Anthropic's does, "
            f"and {model.name} is not played there."
        )
    if model.one_window and rule.window_kind == "whole":
        raise InputError(f"--one-window needs a window that ends, and under {rule_name} none does.")
    sculptor = _choose_sculptor(options, before.sculptor if before else None)
    return Setup(
        model=model, rule_name=rule_name, rule=rule, fingerprint=fingerprint(rule), sculptor=sculptor
    )


def _choose_rule(options: Options, before: Setup | None) -> tuple[str, Rule]:
    if options.rule is None and before and before.rule:
        name = before.rule_name
        rule = before.rule
    else:
        name, rule = find_rule(options.rule or "new")
    if options.notebook is not None:
        name, rule = with_own_notebook(name, rule, load_notebook(options.notebook))
    settings = options.set or {}
    if options.goal is not None:
        if "goal" in settings:
            raise InputError("The field goal is set more than once.")
        settings = settings | {"goal": options.goal}
    name, rule = with_settings(name, rule, settings)
    # A fork's model still needs JSON under a new rule, if it did before.
    had_json = before and before.rule and before.rule.json_mode
    keeps_json = had_json and not (options.model or options.own_player)
    return with_tool_mode(name, rule, options.tool_mode or ("json" if keeps_json else None))


def _outsider(options: Options, before: ModelSettings | None) -> ModelSettings | None:
    """The person or the agent who plays, if one does. `before` has played the run so far."""
    kind_before = (HUMAN if before.is_person else AGENT) if before and before.external else None
    kind = options.model or kind_before
    if options.own_player or kind not in OUTSIDERS:
        return None
    if kind == AGENT and options.name == HUMAN:
        raise InputError(f"The name {HUMAN} is kept for a person, who plays with `harness --model {HUMAN}`.")
    earlier = before if before and kind == kind_before else named(kind)
    return replace(
        earlier if options.name is None else named(options.name),
        external=True,
        variant=HUMAN if kind == HUMAN else None,
        one_window=kind == AGENT and (options.one_window or earlier.one_window),
    )


def choose_model(
    options: Options, before: ModelSettings | None, outsider: ModelSettings | None = None
) -> ModelSettings | None:
    model = options.own_player.settings if options.own_player else outsider
    if model:
        for name in options_of("model"):
            if getattr(options, name) is not None:
                raise InputError(f"{flag_of(name)} is for a hosted model, and this player is not one.")
    else:
        model = _named_model(options, before)
    if model is None or options.provider is None:
        return model
    if model.provider != "openrouter":
        raise InputError(f"--provider pins a provider of OpenRouter, and {model.name} is not played there.")
    return replace(model, pinned=options.provider)


def _named_model(options: Options, before: ModelSettings | None) -> ModelSettings | None:
    """What is not given stays as `before`, if that is the same model, and no function of its name."""
    name = options.model
    effort = options.effort
    cap = options.max_output_tokens
    own_address = options.base_url is not None
    if not before or not (name is None or (name == before.name and before.provider != PYTHON)):
        return None if name is None else resolve_model(name, own_address, effort, cap, options.prices)
    own_address |= before.own_address
    if (effort, cap, options.prices) == (None, None, None):
        return replace(before, own_address=own_address)
    effort = effort or before.effort
    cap = cap or before.max_output_tokens
    model = resolve_model(before.name, own_address, effort, cap, options.prices)
    return replace(model, prices=model.prices if options.prices else before.prices, pinned=before.pinned)


def _choose_sculptor(options: Options, before: SculptorSetup | None) -> SculptorSetup | None:
    if options.sculptor == "none":
        return None
    as_a_player = Options(
        model=options.sculptor,
        base_url=options.sculptor_base_url,
        effort=options.sculptor_effort,
        prices=options.sculptor_prices,
    )
    if (model := _named_model(as_a_player, before.model if before else None)) is None:
        for name in OPTIONS:
            if name.startswith(("sculptor_", "rewind_game")) and getattr(options, name):
                raise InputError(f"{flag_of(name)} needs --sculptor.")
        return None
    if model.provider == BUILTIN:
        raise InputError(f"{model.name} only plays. --sculptor needs a model.")
    rewind_game = options.rewind_game or bool(before and before.rewind_game)
    if before and options.sculptor_policy is None:
        return replace(before, model=model, rewind_game=rewind_game)
    name, policy = find_policy(options.sculptor_policy or "gated")
    return SculptorSetup(
        model=model,
        policy_name=name,
        policy=msgspec.json.decode(msgspec.json.encode(policy)),
        fingerprint=fingerprint(policy),
        rewind_game=rewind_game,
    )
