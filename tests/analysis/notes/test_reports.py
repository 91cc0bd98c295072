import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.notes.diff import diff_notes
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.statements import read_page
from harness.analysis.notes.trace import trace
from harness.record.events import Notes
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


@pytest.mark.parametrize(
    ("page", "statements"),
    [
        (
            "Team: Ivysaur (low, 3/40). Go to Mt. Moon; beat Prof. Oak's aide. B closes dialogs",
            ["Ivysaur (low, 3/40)", "Go to Mt. Moon", "beat Prof. Oak's aide", "B closes dialogs"],
        ),
        ("Done: got starter, parcel delivered", ["got starter", "parcel delivered"]),
        ("If the bar is low, retreat south", ["If the bar is low, retreat south"]),
        ("1. Press down, right, A to flee.\r\n2. Save often", ["Press down, right, A to flee", "Save often"]),
        ("位置：常磐市。包裹已送达；下一步：去森林", ["常磐市", "包裹已送达", "去森林"]),
    ],
)
def test_lines_are_cut_into_statements(page, statements):
    assert [statement.text for statement in read_page(page).statements] == statements


@given(pages, pages)
def test_a_diff_covers_both_pages_exactly(old, new):
    rows = diff_notes(old, new)
    for page, sides in (old, [row.old for row in rows]), (new, [row.new for row in rows]):
        sides = sorted(filter(None, sides), key=lambda side: side.start)
        texts = ["".join(piece.text for piece in side.pieces) for side in sides]
        assert texts == [page[side.start : side.end] for side in sides]
        assert "".join("".join(texts).split()) == "".join(page.split())
    assert all(row.change == "same" and not row.moved for row in diff_notes(new, new))


@given(st.lists(pages, min_size=1, max_size=5))
def test_blame_points_into_the_page_of_every_version(texts):
    history = NotesHistory(Notes(turn=turn, text=text, by="player") for turn, text in enumerate(texts, 1))
    for version, text in enumerate(texts, 1):
        origins = history.blame(version)
        assert [text[origin.start : origin.end] for origin in origins] == [origin.text for origin in origins]
        assert all(0 <= origin.survived <= version - origin.turn for origin in origins)
        assert len({origin.belief for origin in origins}) == len(origins)


def test_a_diff_marks_words_and_recognises_moves():
    rows = diff_notes(
        "The key is under the red mat. Cats block doors. Rain stops bikes. Old news.",
        "Cats block doors. Rain stops bikes. The key is under the blue mat. 商店在北边。",
    )
    summary = [(row.change, row.moved) for row in rows]
    assert summary == [
        ("same", False),
        ("same", False),
        ("removed", False),
        ("changed", True),
        ("added", False),
    ]
    assert [piece.text for piece in rows[3].old.pieces + rows[3].new.pieces if piece.changed] == [
        "red",
        "blue",
    ]
    assert msgspec.json.decode(msgspec.json.encode(rows))[3]["new"]["start"] == 36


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
    assert stats["survival"] == pytest.approx((19 / 37 + 54 / 72) / 2, abs=0.02)
    assert stats["trend"] == pytest.approx(559, abs=25)
    assert [section["name"] for section in stats["sections"]] == ["Location", "LESSON"]
    assert (stats["cost_usd"], stats["assisted"]) == (pytest.approx(0.14), True)


def test_blame_follows_rewordings_and_names_the_sculptor(run):
    origins = {each["text"]: each for each in report("notes", "blame", run.path)}
    ledges, gate = origins["Ledges are strictly one-way"], origins["Try the east gate"]
    assert (ledges["turn"], ledges["survived"], ledges["reworded"]) == (2, 3, 6)
    assert ledges["screenshot"] == str(run.stored_path("frames", run.turns[1].frame))
    assert (gate["turn"], gate["by"]) == (9, "sculptor")
    assert (origins["The nurse heals for free"]["turn"], origins["The nurse heals for free"]["returned"]) == (
        6,
        12,
    )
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
    assert stages("no movement works", *blocked) == ["born", "reworded", "dropped", "doubted"]
    assert stages("parcel", "Bag: map + coin + parcel", "Bag: map + coin", "Bag: map") == ["born", "dropped"]


def test_diff_within_a_run_and_between_runs(run, tmp_path):
    within = harness("notes", "diff", f"{run.path}@2", f"{run.path}@6").stdout
    assert "Location: [-the lab-]." in within
    assert "+  The nurse heals for free." in within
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
