"""A hosted model that a user's player calls is recorded, priced and capped, however it is called."""

import itertools
import multiprocessing
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pytest
from msgspec.structs import replace

import harness
from harness.errors import InputError
from harness.models.prices import cost_of
from harness.record.events import Call, Lost
from harness.record.run import digest
from tests.support.command import exported_turns, report
from tests.support.records import events
from tests.support.server import ENV, Server


@contextmanager
def wrapped(**options):
    with Server(**options) as server, mock.patch.dict(os.environ, ENV):
        yield server, harness.model("kimi-k3", base_url=server.base_url("kimi-k3"))


def bill(server, kimi):
    return [cost_of(usage, kimi.settings.prices) for usage in server.bill]


def in_a_pool(kimi, request):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(kimi, request).result()


def three_at_once(kimi, request):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(kimi, [request] * 3))[1]


def in_a_bare_thread(kimi, request):
    replies = []
    thread = threading.Thread(target=lambda: replies.append(kimi(request)))
    thread.start()
    thread.join()
    return replies[0]


def beside_play(kimi, request):
    threading.Thread(target=kimi, args=[request]).start()
    return kimi(request)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("ask", [in_a_pool, three_at_once, in_a_bare_thread, beside_play])
def test_a_call_counts_from_whichever_thread_it_comes(ask):
    with wrapped() as (server, kimi):
        run = harness.play(lambda request: ask(kimi, request), max_cost=0.05, turns=100)
    paid = bill(server, kimi)
    assert run.status == "cost_limit"
    assert 0.03 < sum(paid) <= 0.05 + max(paid)
    assert (run.totals.own.cost_usd, run.totals.own.calls) == (pytest.approx(sum(paid)), len(paid))
    assert harness.replay(run)


def test_runs_that_play_at_once_each_pay_for_their_own_threads():
    with wrapped(delay=0.02) as (server, kimi):
        runs = harness.sweep(lambda request: in_a_pool(kimi, request), seeds=3, jobs=3, turns=4)
    assert [run.totals.own.calls for run in runs] == [4, 4, 4]
    assert sum(run.totals.own.cost_usd for run in runs) == pytest.approx(sum(bill(server, kimi)))


def test_a_call_that_could_be_any_runs_is_refused_before_it_is_paid_for():
    both_play = threading.Barrier(2, timeout=60)

    def player(request):
        both_play.wait()
        try:
            return in_a_pool(kimi, replace(request, messages=(harness.UserMessage(("Hello.",)),)))
        finally:
            both_play.wait()

    with wrapped() as (server, kimi), pytest.raises(InputError, match="jobs=1"):
        harness.sweep(player, seeds=2, jobs=2, turns=1)
    assert server.requests == 0


@pytest.mark.parametrize(
    "with_own_cost",
    [
        lambda _, reply: replace(reply, cost_usd=reply.cost_usd + 0.05),
        lambda _, reply: replace(reply, cost_usd=round(reply.cost_usd * 1.1, 6) + 0.05),
        lambda _, reply: harness.Reply(calls=reply.calls, cost_usd=0.05),
        lambda _, reply: harness.Reply(calls=reply.calls, cost_usd=0.05 + (reply.cost_usd or 0)),
        lambda draft, reply: replace(reply, cost_usd=sum(each.cost_usd for each in (draft, reply)) + 0.05),
    ],
)
def test_a_players_own_cost_counts_once_beside_its_calls(with_own_cost):
    with wrapped() as (server, kimi):
        run = harness.play(lambda request: with_own_cost(kimi(request), kimi(request)), turns=3)
    assert run.totals.own.cost_usd == pytest.approx(sum(bill(server, kimi)) + 0.15)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 6])
@pytest.mark.parametrize(("names", "seeds"), [("a", 6), ("abcdef", 1)])
def test_a_sweeps_cap_covers_what_a_function_spends_by_itself(names, seeds, jobs):
    def paying(_):
        time.sleep(0.3)
        return replace(harness.act("a"), cost_usd=0.25)

    runs = harness.sweep(dict.fromkeys(names, paying), seeds=seeds, jobs=jobs, turns=10, max_cost=1)
    assert sum(run.totals.own.cost_usd or 0 for run in runs) in ((1,) if jobs == 1 else (1, 1.25))


def test_functions_under_a_cap_with_room_play_at_once():
    both_play = threading.Barrier(2, timeout=60)

    def paying(request):
        if len(request.messages) > 1:
            both_play.wait()
        return replace(harness.act("a"), cost_usd=0.25)

    runs = harness.sweep(paying, seeds=2, jobs=2, turns=2, max_cost=9)
    assert [run.status for run in runs] == ["turn_limit"] * 2


def ask_kimi(address):
    request = harness.Request(system="Be brief.", tools=(), messages=(harness.UserMessage(("Hello.",)),))
    harness.model("kimi-k3", base_url=address)(request)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_a_call_from_a_child_process_is_refused_before_it_is_paid_for(method):
    def player(_):
        with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
            pool.submit(ask_kimi, server.base_url("kimi-k3")).result()
        return harness.act("a")

    with wrapped() as (server, _), pytest.raises(InputError, match="child process"):
        harness.play(player, turns=2, out="run")
    assert server.requests == 0 and harness.replay("run")


def test_each_of_two_calls_is_a_call_with_what_it_was_sent():
    def reflecting(request):
        doubt = harness.UserMessage(("Think again.",))
        kimi(replace(request, system="Criticise.", messages=(*request.messages, doubt)))
        return kimi(request)

    with wrapped(keep=True) as (server, kimi):
        run = harness.play(reflecting, turns=2, out="run")
    side = [call for call in events("run", Call) if call.role == "side"]
    assert (events("run", Lost), run.totals.own.calls) == ([], 4)
    assert [(call.model, call.sent.body) for call in side] == [("kimi-k3", digest(b)) for b in server.bodies]
    assert run.stored("texts", side[0].sent.text).decode().splitlines() == [
        "[system] Criticise.",
        "[the player's tools]",
        "[the player's message 1]",
        "[user] Think again.",
    ]
    paid = bill(server, kimi)
    assert [turn["cost_usd"] for turn in exported_turns("run")] == pytest.approx(
        [sum(paid[:2]), sum(paid[2:])]
    )
    assert report("replay", "run")["ok"] and report("notes", "stats", "run")[0]["refused_writes"] == 0


@pytest.mark.parametrize("other", ["gemini-3.5-flash", "openrouter/a/b", "claude-fable-5-2", "gpt-6-sol"])
def test_a_player_may_ask_two_hosts_in_turn(other):
    with wrapped() as (server, kimi):
        models = itertools.cycle([kimi, harness.model(other, base_url=server.base_url(other))])
        run = harness.play(lambda request: next(models)(request), turns=4)
    assert (run.status, server.refusals) == ("turn_limit", [])


def side_calls(run):
    return [call for call in events(run.path, Call) if call.role == "side"]


@pytest.mark.parametrize("ask", [lambda kimi, request: kimi(request), in_a_pool])
def test_a_notebooks_calls_are_recorded_and_capped(ask):
    class Summarising(harness.Notebook):
        prompt = "`keep` sums up."
        tools = (harness.Tool("keep", "Sum up.", {"type": "object", "properties": {}}),)

        def call(self, page, tool, arguments):
            if len(page) == 2:
                raise harness.Refuse("Enough.")
            ask(kimi, seen[-1])
            return page + "x", "kept"

    def keeper(request):
        seen.append(request)
        return harness.Reply(calls=(harness.call("keep"), *harness.act("a").calls), cost_usd=0.0)

    seen = []
    with wrapped() as (server, kimi):
        run = harness.play(keeper, name="keeper", notebook=Summarising, turns=3, max_cost=0.001)
        assert (run.status, len(server.bill)) == ("cost_limit", 1)
        run = harness.resume(run, keeper, name="keeper", notebook=Summarising, max_cost=1)
    assert [turn.notes for turn in run.turns] == ["x", "xx", "xx"]
    assert [call.reply.cost_usd for call in side_calls(run)] == pytest.approx(bill(server, kimi))
    assert run.totals.own.cost_usd == pytest.approx(sum(bill(server, kimi)))
    assert report("notes", "stats", run.path)[0]["refused_writes"] == 1
    assert harness.replay(run).ok


def test_calls_under_start_are_recorded_and_capped():
    with wrapped() as (server, kimi), harness.start(turns=100, max_cost=0.02) as game:
        while request := game.request():
            reply = three_at_once(kimi, request)
            game.answer(harness.Reply(text=reply.text, calls=reply.calls))
            kimi(request)  # Between two turns.
    paid = [call.reply.cost_usd for call in side_calls(game.run)]
    assert game.run.status == "cost_limit" and game.run.totals.turns
    assert len(server.bill) - 1 <= len(paid) <= len(server.bill)  # The last may come after the run's end.
    assert game.run.totals.own.cost_usd == pytest.approx(sum(paid)) and sum(paid) <= 0.02
    assert harness.replay(game.run).ok


def test_two_stepped_runs_each_pay_for_their_own_requests():
    with wrapped() as (_, kimi), harness.start(turns=1) as one, harness.start(turns=1) as other:
        first, second = one.request(), other.request()
        replies = kimi(first), kimi(first), kimi(second)
        one.answer(replies[1])
        other.answer(replies[2])
    assert [len(side_calls(game.run)) for game in (one, other)] == [2, 1]
