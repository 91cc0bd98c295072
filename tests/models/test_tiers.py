"""The flex tier, and a pinned provider."""

import json
from dataclasses import replace
from itertools import count, cycle

import pytest

import harness as api
from harness.analysis.estimate import estimate
from harness.models.catalog import resolve_model
from harness.models.interface import Reply, Usage
from harness.models.remote import MAX_ATTEMPTS
from harness.record.events import Call, Limits, Lost, Opened
from harness.sculptor.allowance import Allowance
from harness.sculptor.policy import GATED
from harness.session.options import Options
from harness.session.setups import choose_setup
from tests.support.command import harness, report
from tests.support.playing import billed, play, play_command, resume
from tests.support.server import ENV, Canned, Server, chat_stream, press
from tests.support.server import play as script

BUSY = Canned(
    {"error": {"type": "resource_unavailable", "code": "resource_unavailable", "message": "Busy"}}, 429
)
BUSY_ONCE_BEGUN = Canned(
    [
        {"type": "response.created", "response": {"model": "gpt-5.5"}},
        {
            "type": "response.failed",
            "response": {"error": {"code": "rate_limit_exceeded", "message": "Busy"}},
        },
    ]
)


def costs(run):
    return [event.reply.cost_usd for event in run.events if isinstance(event, Call | Lost)]


def tiers(server):
    return [json.loads(body).get("service_tier") for body in server.bodies]


@pytest.mark.parametrize("model", ["gpt-5.5", "gemini-4-argon"])
def test_each_call_is_priced_by_the_tier_that_served_it(model):
    served = cycle(["flex", "default"])
    with Server(lambda prompt: replace(script(prompt), tier=next(served)), keep=True) as server:
        run = play(server, model, turns=4, tier="flex")
    assert tiers(server) == ["flex"] * 4 and api.replay(run)
    assert costs(run) == pytest.approx(
        [cost * share for cost, share in zip(billed(server, run), cycle([0.5, 1]))]
    )


@pytest.mark.parametrize(("model", "usd"), [("gemini-3.1-pro-preview", 0.030), ("gemini-4-argon", 0.0295)])
def test_gemini_is_flex_though_it_does_not_say_so_and_its_cache_is_halved_only_if_listed(model, usd):
    usage = {
        "prompt_tokens": 100_000,
        "completion_tokens": 1000,
        "prompt_tokens_details": {"cached_tokens": 95_000},
    }
    with Server(lambda _: chat_stream(calls=[press("a")], usage=usage)) as server:
        run = play(server, model, turns=1, tier="flex")
    assert costs(run) == pytest.approx([usd]) and run.turns[0].calls[0].reply.flex


def test_flex_discounts_the_prices_that_the_user_gave():
    with Server() as server:
        run = play(server, "gpt-5.5", turns=2, tier="flex", prices="7,70,0.7")
    assert costs(run) == pytest.approx([cost / 2 for cost in billed(server, run)])


def test_a_host_without_the_tier_is_not_asked_for_it_and_the_user_is_told():
    with Server(keep=True) as server:
        said = harness(*server.options("kimi-k3"), "--turns", 1, "--tier", "flex", env=ENV).stderr
    assert tiers(server) == [None] and "kimi-k3 has no flex tier" in said


@pytest.mark.parametrize("busy", [BUSY, BUSY_ONCE_BEGUN])
def test_busy_is_waited_out_for_nothing_and_an_outage_still_ends(busy):
    with Server(
        faults=[*[busy] * 3 * MAX_ATTEMPTS, "gateway_timeout", None, *["gateway_timeout"] * 99]
    ) as server:
        run = play(server, "gpt-5.5", turns=2, tier="flex")
    assert (run.totals.turns, run.status) == (1, "outage")
    assert costs(run) == pytest.approx([billed(server, run)[0] / 2])
    with Server(faults=[BUSY] * 3 * MAX_ATTEMPTS) as server:
        assert play(server, "gpt-5.5", turns=1).status == "outage"


def test_a_resume_keeps_the_tier_unless_told_and_a_sweep_follows_its_command():
    with Server(keep=True) as server:
        run = play(server, "gpt-5.5", turns=1, tier="flex")
        resume(server, run, turns=2)
        assert api.replay(resume(server, run, turns=3, tier="standard"))
        sweep = ["sweep", *server.options("gpt-5.5"), "--sculptor", "none"]
        harness(*sweep, "--turns", 1, "--tier", "flex", env=ENV)
        assert "--tier standard" in harness(*sweep, "--turns", 2, "--dry-run").stdout
        harness(*sweep, "--turns", 2, env=ENV)
    assert tiers(server) == ["flex", "flex", None, "flex", None]


@pytest.mark.parametrize(
    ("model", "share"),
    [
        ("gpt-5.5", 0.5),
        ("openrouter/openai/gpt-5.5", 0.5),
        ("openrouter/moonshotai/kimi-k3", 1),
        ("openrouter/anthropic/claude-fable-5.1", 1),
        ("gpt-4o", 1),
    ],
)
def test_the_estimate_halves_only_for_a_model_with_a_flex_tier(model, share):
    full, flex = (
        report("estimate", "--model", model, "--tier", tier)["cost_usd"] for tier in ("standard", "flex")
    )
    assert flex["likely"] == pytest.approx(full["likely"] * share, abs=0.01)


def test_an_estimate_from_a_functions_run_counts_its_side_calls(monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", ENV["MOONSHOT_API_KEY"])
    with Server() as server:
        direct = play(server, turns=3)
        kimi = api.model("kimi-k3", base_url=server.base_url("kimi-k3"))
        wrapped = api.play(lambda request: kimi(request), rom="courier", turns=3)
    usages = [
        report("estimate", "--model", "kimi-k3", "--like", run.path)["usage"] for run in (direct, wrapped)
    ]
    assert usages[0]["output"] == usages[1]["output"] > 0


def test_an_estimate_says_that_it_does_not_know_what_an_effort_costs():
    def said(*options):
        return harness("estimate", "--model", "kimi-k3", *options).stdout

    with Server() as server:
        run = play(server, turns=2, effort="low")
    assert "how much kimi-k3 reasons at low is not known" in said("--effort", "low")
    assert "at max is not known" in said("--effort", "max", "--like", run.path)
    assert "effort" not in said() + said("--effort", "low", "--like", run.path)


@pytest.mark.parametrize(
    ("player", "sculptor", "share"), [("gpt-5.5", "kimi-k3", 0.5), ("kimi-k3", "gpt-5.5", 1)]
)
def test_a_gated_sculptor_is_estimated_as_a_share_of_what_the_player_pays(player, sculptor, share):
    setup = choose_setup(Options(model=player, sculptor=sculptor))
    full, flex = (estimate(setup, "gb", 100, tier=tier).sculptor_usd.likely for tier in ("standard", "flex"))
    assert flex == pytest.approx(full * share)


def test_a_gated_sculptor_can_first_be_afforded_at_the_same_turn_in_either_tier():
    model, usage = resolve_model("gpt-5.5"), Usage(fresh_input=2000, output=200)

    def first_turn(tier, share):
        allowance, reply = Allowance(GATED, model), Reply(usage=usage, cost_usd=0.016 * share)
        allowance.notice(Opened(turn=0, limits=Limits(99, tier=tier), harness="", core=None))
        for turn in count(1):
            allowance.notice(Call(turn=turn, role="player", reply=reply))
            if allowance.allows(turn):
                break
        return turn

    assert first_turn("flex", 0.5) == first_turn("standard", 1) > 1


def test_a_pinned_provider_is_sent_kept_by_a_fork_and_makes_an_arm():
    model = "openrouter/moonshotai/kimi-k3"
    with Server(keep=True) as server:
        runs = [play(server, model, turns=1, provider=name, out=name) for name in ("fireworks", "together")]
        harness("fork", "together", "--turns", 2, "--effort", "low", env=ENV)
    pins = [json.loads(body)["provider"] for body in server.bodies]
    assert pins == [
        {"order": [name], "allow_fallbacks": False} for name in ("fireworks", "together", "together")
    ]
    found = api.compare(runs)
    assert [arm.name for arm in found.arms] == ["via fireworks", "via together"] and all(
        map(api.replay, runs)
    )
    assert any("kimi-k3 via fireworks" in caveat for caveat in found.caveats)


def test_a_pin_that_does_not_serve_the_model_is_named():
    nobody = Canned({"error": {"code": 404, "message": "No endpoints found for moonshotai/kimi-k3."}}, 404)
    with Server(faults=[nobody]) as server:
        model = "openrouter/moonshotai/kimi-k3"
        said = play_command(server, "--provider", "groq", "--turns", 1, model=model, expect=1).stderr
        assert "--provider groq" in said and "/v1" not in said and "fork run@0 --provider NAME" in said
        assert "turn_limit" in harness("fork", "run@0", "--provider", "together", env=ENV).stdout
