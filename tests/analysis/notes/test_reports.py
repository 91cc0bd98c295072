import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.analysis.notes.diff import diff_memories
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import facts_of
from harness.analysis.notes.trace import trace
from harness.games.terms import NO_TERMS, terms_of_game
from harness.record.events import Notes
from harness.record.held import BLANK
from tests.support.command import harness, report
from tests.support.scripted_runs import walking, write_run

PAGES = {
    2: "Location: the lab. Ledges are one-way.",
    6: "Location: Route 1.\nLESSON: Ledges are strictly one-way. The nurse heals for free.",
    9: ("Location: Route 1.\nLESSON: Ledges are strictly one-way. Try the east gate.", "sculptor"),
    12: "Location: 常磐市.\nLESSON: Ledges are strictly one-way. Try the east gate. "
    "The nurse heals for free.",
}
FRAGMENTS = [
    "a b",
    "door",
    "Goal: ",
    "## ",
    "- ",
    "\n",
    ". ",
    ", ",
    "(",
    ")",
    "包裹",
    "。",
    "：",
    "got it",
    "Rob",
    "fox",
    "96",
    " ",
    ";",
]
pages = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(
        tmp_path_factory.mktemp("notes") / "run",
        14,
        PAGES,
        play=walking(lambda turn: 48 * turn),
        thoughts={
            4: "I see a house. The nurse healed us for free!",
            8: "Maybe the nurse does not heal for free.",
        },
        handoffs={10: "I am on Route 1. The nurse heals for free."},
    )


any_terms = st.sampled_from([NO_TERMS, terms_of_game("clerk")])


def rows_of(old, new, terms=NO_TERMS):
    return diff_memories(replace(BLANK, notes=old), replace(BLANK, notes=new), terms).rows


@given(pages, pages, any_terms)
def test_a_diff_has_each_fact_of_the_old_page_once(old, new, terms):
    shown = ["".join(piece.text for piece in row.old) for row in rows_of(old, new, terms) if row.old]
    assert sorted(shown) == sorted(fact.says for fact in facts_of(old, terms).values())
    assert all(row.change == "same" for row in rows_of(new, new, terms))


@given(st.lists(pages, min_size=1, max_size=5), any_terms)
def test_blame_points_into_the_page_of_every_version(texts, terms):
    history = NotesHistory((), terms)
    for version, text in enumerate(texts, 1):
        history.add(Notes(turn=version, text=text, by="player"))
        for origin in history.blame():
            assert 0 <= origin.start < origin.end <= len(text) and origin.text.strip()
            assert 0 <= origin.survived <= version - origin.turn


def test_a_diff_marks_words_and_takes_no_move_for_a_change():
    rows = rows_of(
        "The key is under the red mat. Cats block doors. Rain stops bikes. Old news.",
        "Cats block doors. Rain stops bikes. The key is under the blue mat. 商店在北边。",
    )
    assert [row.change for row in rows] == ["removed", "changed", "added", "same", "same"]
    assert [piece.text for piece in rows[1].old + rows[1].new if piece.changed] == ["red", "blue"]


def test_show_prints_the_page_alone(run):
    shown = harness("notes", "show", f"{run.path}@8")
    assert shown.stdout == PAGES[6] + "\n"
    assert "assisted" in shown.stderr
    assert harness("notes", "show", f"{run.path}@1").stdout == ""
    assert report("notes", "show", run.path, "--handoff")["turn"] == 10
    assert "14 turns" in harness("notes", "show", f"{run.path}@15", expect=2).stderr


def test_log_lists_versions_and_on_request_handoffs(run):
    assert [(each["turn"], each["chars"]) for each in report("notes", "log", run.path)][:2] == [
        (2, 38),
        (6, 81),
    ]
    lines = harness("notes", "log", run.path, "--handoffs").stdout.splitlines()
    assert lines[0] == "run (assisted)"
    assert "[sculptor]" in lines[4]
    assert lines[5].split()[:3] == ["handoff", "1", "10"]


def test_stats_count_the_players_versions(run):
    [stats] = report("notes", "stats", run.path)
    sizes = [len(PAGES[turn]) for turn in (2, 6, 12)]
    assert (stats["updates"], stats["other_updates"], stats["final_chars"]) == (3, 1, sizes[-1])
    assert (stats["mean_chars"], stats["turns_between"]) == (sum(sizes) / 3, 5)
    assert stats["survival"] == 1
    assert stats["trend"] == pytest.approx(559, abs=25)
    assert [section["name"] for section in stats["sections"]] == ["Location", "LESSON"]
    assert (stats["cost_usd"], stats["assisted"]) == (pytest.approx(0.14), True)


def test_blame_follows_rewordings_and_names_the_sculptor(run):
    origins = {each["text"]: each for each in report("notes", "blame", run.path) if each["part"] == "notes"}
    ledges, gate = origins["Ledges are strictly one-way"], origins["Try the east gate"]
    assert (ledges["turn"], ledges["survived"], ledges["reworded"]) == (2, 3, 6)
    assert ledges["screenshot"] == str(run.stored_path("frames", run.turns[1].frame))
    assert (gate["turn"], gate["by"]) == (9, "sculptor")
    nurse = origins["The nurse heals for free"]
    assert (nurse["turn"], nurse["returned"]) == (6, 10)  # It came back in the handoff.
    assert "Try the east gate [sculptor]" in harness("notes", "blame", f"{run.path}@9").stdout


def test_trace_tells_a_beliefs_life(run):
    assert [(each.turn, each.source, each.stage) for each in trace(run.events, "nurse heals for free")] == [
        (4, "thought", "born"),
        (6, "notes", "written"),
        (8, "thought", "doubted"),
        (9, "notes", "dropped"),
        (10, "handoff", "repeated"),
        (12, "notes", "returned"),
    ]
    assert [each["turn"] for each in report("notes", "trace", run.path, "常磐")] == [12]
    assert "Nothing" in harness("notes", "trace", run.path, "dragons (").stdout
    harness("notes", "trace", run.path, " ", expect=2)


def test_trace_knows_other_wordings_and_lets_go_when_the_words_are_gone():
    def stages(query, *texts):
        events = [Notes(turn=turn, text=text, by="player") for turn, text in enumerate(texts, 1)]
        return [mention.stage for mention in trace(events, query)]

    blocked = ["All movement directions blocked.", "All movement directions fail.", "Movement works."]
    assert stages("no movement works", *blocked) == ["born", "reworded", "doubted"]
    assert stages("parcel", "Bag: map + coin + parcel", "Bag: map + coin", "Bag: map") == ["born", "dropped"]


def test_diff_within_a_run_and_between_runs(run, tmp_path):
    within = harness("notes", "diff", f"{run.path}@2", f"{run.path}@6").stdout
    assert "Location: [-the lab-]" in within
    assert "+  LESSON: The nurse heals for free" in within
    assert "Updates" not in within
    other = write_run(tmp_path / "other", 3, {1: "Ledges are one-way."})
    between = harness("notes", "diff", run.path, other.path, "--side-by-side", env={"COLUMNS": "160"}).stdout
    assert between.index("Survives a rewrite") < between.index("Ledges")
    assert any(line.count("Ledges are") == 2 for line in between.splitlines())


def test_a_models_text_stays_text_and_the_run_is_untouched(tmp_path):
    hostile = "Door\x1b]0\x07[bold]\x1b[2J: [/red] is locked \u202e."
    run = write_run(tmp_path / "run", 3, {1: "Plain.", 2: hostile}, thoughts={1: hostile})
    before = {path: path.stat().st_mtime_ns for path in run.path.rglob("*")}
    for command in ["show"], ["log"], ["stats"], ["blame"], ["diff", f"{run.path}@1"]:
        output = harness("notes", *command, run.path, env={"COLUMNS": "200"}).stdout
        assert "[bold]" in output
        assert not {"\x1b", "\x07", "\u202e"} & set(output)
    assert {path: path.stat().st_mtime_ns for path in run.path.rglob("*")} == before


@pytest.mark.parametrize("command", ["log", "stats", "blame", "audit"])
def test_a_run_without_notes_is_reported_plainly(tmp_path, command):
    assert harness("notes", command, write_run(tmp_path / "quiet", 2).path).stdout.split()[0] == "quiet"
