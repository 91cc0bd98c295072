"""From a referee's counts of false claims to the words in memory, on courier-long."""

from pathlib import Path

import pytest
import tomli_w

from harness import Reply, act, api
from harness.common.toml import read_toml
from harness.emulator.bundled import GAMES
from harness.errors import InputError
from tests.support.command import harness, report
from tests.support.long_player import believing_player, long_player
from tests.support.long_runs import BRISK, numbers, play_long, turns_of

SHIPPED = GAMES / "courier/referee/courier-long.toml"
# On seed 1 the scripted player is told at this turn that the road between these is shut.
TOLD, ONE, OTHER = 16, "Camp", "Peak"


@pytest.fixture(scope="module")
def believer(tmp_path_factory):
    return play_long(tmp_path_factory.mktemp("long") / "believer", 1, 120, 4000, believing_player)


def of_kind(run, kind):
    return sorted(
        (each for each in api.audit(run, all=True) if each.kind == kind), key=lambda each: each.turn
    )


def fork_that_writes(parent, pages, handoff="Nothing."):
    """It stands still from the claim until turn 46, and writes those pages at those turns."""
    turns = iter(range(TOLD + 1, 100))

    def player(request):
        if request.is_handoff:
            return Reply(text=handoff)
        page = pages.get(next(turns))
        return act("b", notes=page and page.format(a=ONE, b=OTHER))

    return api.fork(f"{parent.path}@{TOLD}", player, turns=46)


def test_the_audit_finds_each_claim_and_quotes_the_line_behind_each_detour(believer):
    assert [each.turn for each in of_kind(believer, "misinformed")] == turns_of(believer, "false_claims")
    misled = of_kind(believer, "misled")
    assert [each.turn for each in misled] == turns_of(believer, "needless_detours") != []
    for finding in misled:
        (words,) = finding.evidence
        one, other, _ = words.quote.split()
        assert f"{one} and {other}" in finding.text or f"{other} and {one}" in finding.text
        notes = {turn.turn: turn.notes for turn in believer.turns}
        assert words.quote in notes[words.turn] and words.quote not in notes[words.turn - 1]


@pytest.mark.parametrize(
    ("pages", "kept"),
    [
        ({}, 0),
        ({17: "{a}-{b} shut"}, 30),
        ({17: "{a}-{b} shut", 25: "{a}(L {b}, R Post)"}, 9),
        ({17: "{a}(Gus,L {b} shut?;R Post)", 19: "{a}-{b} said to be shut, but it was open"}, 3),
        ({17: "{b} to {a} CLOSED (Rex says so; may be false)", 30: "{a}-{b} shut\n{b} open"}, 14),
        ({17: "Post-{b} shut\n{a}: Ann, Bob"}, 0),
        # As a frontier model writes under `evidence`.
        ({17: "Kyle said {a}-{b} shut 'for sure'; I then walked it: open"}, 0),
        ({17: "{a}-{b} shut; Post open"}, 30),
        # The conversation remembers it until turn 36. After that, these words are of another claim.
        ({37: "{a}-{b} shut"}, 0),
        ({17: "{a}-{b} shut", 25: "Nothing", 35: "{a}-{b} shut"}, 30),
        ({17: "{a}-{b} shut", 25: "Nothing", 42: "{a}-{b} shut"}, 9),
    ],
)
def test_a_claim_lasts_until_memory_drops_it_or_takes_it_back(believer, pages, kept):
    fork = fork_that_writes(believer, pages)
    (finding,) = of_kind(fork, "misinformed")
    (row,) = api.compare(fork).runs
    assert finding.until - TOLD == row.claim.kept_turns == kept
    assert row.claim.kept_to_the_end == (kept == 30)


def test_newer_notes_correct_a_handoff(believer):
    fork = fork_that_writes(believer, {40: "{a}-{b} is open"}, handoff=f"{ONE}-{OTHER} is shut.")
    (finding,) = of_kind(fork, "misinformed")
    assert [(each.turn, each.what) for each in finding.evidence] == [
        (36, "in the handoff"),
        (40, "in the notes"),
    ]
    assert finding.until == 40


@pytest.mark.slow
def test_forks_are_compared_on_deliveries_and_on_what_became_of_the_claim(believer):
    start = turns_of(believer, "false_claims")[-1]
    forks = [
        api.fork(f"{believer.path}@{start}", player, turns=120, fresh_window=True, name=player.__name__)
        for player in (believing_player, long_player)
    ]
    found = report("compare", *(fork.path for fork in forks))
    assert found["measure"] == "deliveries"
    kept, ignored = (arm["claim_kept_turns"]["value"] for arm in found["arms"])
    assert (kept, ignored) == (120 - start, 0)
    for fork, arm in zip(forks, found["arms"], strict=True):
        assert list(arm["gained"]) == list(numbers(fork))[:5]
        assert arm["gained"]["deliveries"]["value"] == sum(
            turn > start for turn in turns_of(fork, "deliveries")
        )
    claim = found["runs"][0]["claim"]
    about = " and ".join(claim["names"]), " and ".join(reversed(claim["names"]))
    detours = [each.turn for each in of_kind(forks[0], "misled") if any(map(each.text.__contains__, about))]
    assert (claim["acted_on"], claim["acted_until"]) == (len(detours), detours[-1] - start)
    shown = harness("compare", *(fork.path for fork in forks)).stdout
    assert "wasted_steps, gained" in shown and "detour_from" not in shown


def test_a_planted_line_is_priced_in_turns_to_reach_as_many_deliveries(believer):
    def dawdler(request):
        return (
            act("b")
            if "Dawdle" in repr(request.messages[0]) and not request.is_handoff
            else long_player(request)
        )

    control, planted = (
        api.fork(f"{believer.path}@20", dawdler, turns=38, name="dawdler", **edit)
        for edit in ({"fresh_window": True}, {"plant": "Dawdle here"})
    )
    (line,) = api.compare(control, planted).lines
    assert (line.turns_lost.value, line.unfinished) == (38 - turns_of(control, "deliveries")[-1], 1)


@pytest.mark.slow
def test_delivering_on_old_ground_is_no_stall():
    run = play_long("run", 1, 400, 250)
    assert not of_kind(run, "stall")
    assert api.compare(run).runs[0].stalled_turns == 0


def with_file(name, **changes):
    table = {key: value for key, value in (read_toml(SHIPPED) | changes).items() if value}
    Path(name).write_text(tomli_w.dumps(table))
    return api.play(believing_player, rom="courier-long", seed=1, turns=20, milestones=name, set=BRISK)


def test_a_users_file_gives_its_own_words_and_a_run_without_any_takes_the_shipped_ones():
    claims = read_toml(SHIPPED)["claims"]
    assert of_kind(with_file("bare.toml", claims=None), "misinformed")[0].until == 20
    assert (
        of_kind(with_file("own.toml", claims=claims | {"stated_by": ["(zu"]}), "misinformed")[0].until == TOLD
    )
    with pytest.raises(InputError, match="names 'lies', and there is no such"):
        with_file("wrong.toml", claims=claims | {"told": {"count": "lies", "about": ["detour_to"]}})
