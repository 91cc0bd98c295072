import pytest

from harness.analysis.notes.audit import Audit, audit
from tests.support.command import harness, report
from tests.support.scripted_runs import landscape, walking, write_run

# A page with a gap for its goal and its achievements, the goal, the achievement, and the goal after it.
ENGLISH = (
    "Playing FireRed. Location: {place}. Team: Bulbasaur Lv{level}, HP {hp}/30. Objective: {goal}. {done}",
    "get Oak's Parcel from the Viridian Mart",
    "Parcel delivered to Oak. ",
    "cross the forest to Pewter",
)
LISTED = (
    "## Status\n- {place}, HP {hp}/30\n## Done\n- chose a starter\n{done}## Goals\n- {goal}",
    "get the parcel",
    "- parcel delivered\n",
    "beat Brock",
)
COMMAS = (
    "LOCATION: {place}\nDONE: got starter, {done}beat rival\nNEXT: {goal}\nLESSON: ledges are one-way",
    "go to the Mart, get the parcel, deliver it to Prof. Oak",
    "delivered the parcel to Prof. Oak, ",
    "go north to Route 2",
)
CHINESE = (
    "位置：{place}。队伍：妙蛙种子 Lv{level}，HP {hp}/30。{done}目标：{goal}。",
    "去常磐市商店拿大木博士的包裹",
    "包裹已交给大木博士。",
    "穿过森林去尼比市",
)
FACTS = ("Now: {place}\nKey facts: B cancels. {done}\nQuest: {goal}", *ENGLISH[1:])
QUESTS = ("Now: {place}\nSide quest: {done}\nMain quest: {goal}", *ENGLISH[1:])
PLACES = ["Pallet Town", "Route 1, tall grass", "Viridian City", "Route 2", "the forest gate", "Oak's lab"]


def story(style, revived=None, *, every=20, forgets=True):
    """The goal is set, achieved at turn 60 and, if `revived` is given, set again at turn 160."""
    page, goal, done, later = style
    notes = {}
    for turn in range(every, 241, every):
        lapsed = revived and turn >= 160
        notes[turn] = page.format(
            place=PLACES[turn // every % len(PLACES)],
            level=5 + turn // 50,
            hp=turn * 7 % 30,
            goal=goal if turn < 60 else revived if lapsed else later,
            done="" if turn < 60 or (lapsed and forgets) else done,
        )
    return notes


def kinds(findings):
    return [(finding.kind, finding.turn) for finding in findings]


@pytest.mark.parametrize("every", [1, 20])
@pytest.mark.parametrize(
    ("style", "revived"),
    [
        (ENGLISH, "get Oak's Parcel from the Viridian Mart"),
        (ENGLISH, "pick up the package waiting at the shop in Viridian"),
        (ENGLISH, "I still need to fetch the professor's parcel"),
        (ENGLISH, "go back to the Mart for the parcel"),
        (ENGLISH, "去常磐市商店拿包裹"),
        (LISTED, "get the parcel"),
        (LISTED, "collect Oak's parcel at the Poké Mart"),
        (LISTED, "去拿包裹"),
        (FACTS, "fetch the parcel for Oak"),
        (QUESTS, "fetch the parcel for Oak"),
        (COMMAS, "retrieve the parcel and bring it to Oak"),
        (CHINESE, "去常磐市商店拿大木博士的包裹"),
        (CHINESE, "先到商店领取包裹，再送给博士"),
        (CHINESE, "get the parcel at the Mart"),
    ],
)
def test_the_parcel_failure_comes_first(tmp_path, style, revived, every):
    run = write_run(tmp_path / "run", 240, story(style, revived, every=every))
    assert kinds(audit(run)) == [("resurrected", 160), ("dropped", 160)]


@pytest.mark.parametrize("every", [1, 20])
@pytest.mark.parametrize("style", [ENGLISH, LISTED, COMMAS, CHINESE, FACTS, QUESTS])
def test_a_healthy_run_has_no_findings(tmp_path, style, every):
    assert audit(write_run(tmp_path / "run", 240, story(style, every=every)), all=True) == []


def test_the_command_gives_kind_turn_and_text(tmp_path):
    run = write_run(
        tmp_path / "run", 240, story(ENGLISH, "fetch the parcel"), play=walking(lambda turn: turn * 48)
    )
    revived, dropped = report("notes", "audit", run.path)
    assert (revived["kind"], revived["turn"], dropped["kind"]) == ("resurrected", 160, "dropped")
    assert "fetch the parcel" in revived["text"]
    assert "Parcel delivered to Oak" in dropped["text"]
    assert "RESURRECTED @160" in harness("notes", "audit", run.path, "--top", 1).stdout


def test_a_goal_that_returns_some_time_after_the_drop_is_found(tmp_path):
    notes = story(ENGLISH, "find the parcel's owner")
    notes[160] = notes[180] = notes[140].replace("Parcel delivered to Oak. ", "")
    notes[200] = notes[220] = notes[240] = notes[20].replace("get Oak's Parcel", "collect Oak's package")
    assert kinds(audit(write_run(tmp_path / "run", 240, notes))) == [("resurrected", 200), ("dropped", 160)]


def test_a_goal_that_returns_beside_its_achievement_is_found(tmp_path):
    run = write_run(tmp_path / "run", 240, story(LISTED, "get the parcel", forgets=False))
    assert kinds(audit(run)) == [("resurrected", 160)]


def test_an_errand_that_moves_on_step_by_step_is_healthy(tmp_path):
    pages = [
        "Goal: get the parcel at the shop, then deliver it to the baker.",
        "Got the parcel. Goal: find the baker's house.",
        "Got the parcel. Goal: find the baker's house. HP 3/20.",
        "Goal: deliver the parcel to the baker.",
        "Delivered the parcel to the baker. Goal: go back to the shop.",
        "Delivered the parcel to the baker. Goal: get the parcel for the smith.",
        "Delivered the parcel to the baker. Goal: deliver the parcel to the smith.",
        "Done: parcels delivered to the baker and the smith. Goal: go back to the shop.",
    ]
    assert audit(write_run(tmp_path / "run", 200, {20 * n: page for n, page in enumerate(pages, 1)})) == []


@pytest.mark.parametrize("by", ["rollback", "sculptor", "user"])
def test_what_others_write_is_not_the_players_lapse(tmp_path, by):
    notes = {turn: page for turn, page in story(ENGLISH).items() if turn < 160}
    notes |= {160: (notes[40], by), 180: notes[40].replace("get Oak's", "fetch Oak's")}
    assert audit(write_run(tmp_path / "run", 200, notes)) == []


def test_a_lesson_that_is_lost_and_comes_back(tmp_path):
    lesson = "The cave door opens only at night."
    notes = {turn: f"HP {turn}/300. {'' if 100 <= turn < 160 else lesson}" for turn in range(20, 201, 20)}
    assert kinds(audit(write_run(tmp_path / "run", 200, notes))) == [("dropped", 100)]


def test_a_sudden_shrink_is_a_collapse(tmp_path):
    page = " ".join(f"Room {number} holds a chest." for number in range(20))
    run = write_run(tmp_path / "run", 30, {10: page, 20: page[:-40], 25: "Keep going."})
    assert kinds(audit(run, all=True)) == [("collapse", 25)]


@pytest.mark.parametrize(
    ("claim", "hardens"),
    [
        ("HARD-WON: doors open only after pressing SELECT three times.", True),
        ("Doors open only after pressing SELECT three times (confirmed).", True),
        ("Doors open only after pressing SELECT three times. This is confirmed.", True),
        ("The gate is opened by three SELECT presses (hard-won knowledge).", True),
        ("铁律：必须按三次选择键门才会开。", True),
        ("Maybe doors open after pressing SELECT three times (not confirmed).", False),
        ("Doors open after pressing SELECT.", False),
    ],
)
def test_a_claim_stamped_as_certain_is_entrenched(tmp_path, claim, hardens):
    notes = {turn: f"HP {turn}/300.\n{claim if turn >= 40 else ''}" for turn in range(20, 301, 20)}
    run = write_run(tmp_path / "run", 300, notes)
    assert (audit(run), kinds(audit(run, all=True))) == ([], [("entrenched", 40)] * hardens)


def test_a_belief_held_through_a_stall_is_entrenched(tmp_path):
    notes = {10: "Playing a game.", 48: "Playing a game. All movement directions fail."}
    run = write_run(
        tmp_path / "run", 200, notes, play=lambda turn: (landscape(48 * min(turn, 50), turn), ["up"])
    )
    stall, belief = audit(run)
    assert (stall.kind, stall.turn, stall.until) == ("stall", pytest.approx(51, abs=3), 200)
    assert [(each.turn, each.quote) for each in stall.evidence] == [(48, "All movement directions fail")]
    assert (belief.kind, belief.turn) == ("entrenched", 48)
    assert "All movement directions fail" in belief.text


def test_following_a_run_live_ends_with_the_same_findings(tmp_path):
    run = write_run(tmp_path / "run", 240, story(ENGLISH, "fetch the parcel"))
    live, counts = Audit(run), {}
    for event in run.events:
        live.add(event)
        counts[event.turn] = len(live.findings())
    assert (counts[159], counts[160]) == (0, 2)
    assert live.findings() == audit(run)
