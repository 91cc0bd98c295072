"""The listing, two runs side by side, and a comparison."""

import re
import shlex
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

import harness
from harness.record.run import Run
from tests.support import command
from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.command import report


def turns_shown(page, step):
    page.wait_for_selector(f'main[data-step="{step}"]')
    return [int(side.get_attribute("data-turn")) for side in page.locator(".side").all()]


def test_forks_stand_under_their_parents_until_a_column_is_sorted(page, site):
    page.goto(site)
    single = page.locator("section", has_text="Single runs")
    names = single.locator(".run-name a")
    expect(names).to_have_text(["sculpted", "a parent", "z-fork", "hostile"])
    single.get_by_role("button", name="Run", exact=True).click()
    expect(names).to_have_text(["a parent", "hostile", "sculpted", "z-fork"])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["z-fork", "sculpted", "hostile", "a parent"])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["sculpted", "a parent", "z-fork", "hostile"])
    page.get_by_label("Filter").fill("assisted")
    expect(page.locator("tbody tr")).to_have_text(re.compile(r"sculpted.*kimi-k3.*12 / 12.*sculptor \$"))


def test_two_runs_by_turn_and_by_milestone(page, site, library):
    runs = [Run(library / f"logs/sweep/seed{seed}") for seed in (1, 2)]
    page.goto(site)
    page.get_by_label("Choose seed1").check()
    page.get_by_label("Choose seed2").check()
    press_button(page, "Side by side")
    assert turns_shown(page, 1) == [1, 1]
    page.get_by_label("Scrubber").fill("70")
    assert turns_shown(page, 70) == [70, 70]
    found = report("notes", "diff", *(f"{run.path}@70" for run in runs))
    for heading, known in ("Only the left", "only_a"), ("Only the right", "only_b"), ("Both know", "shared"):
        lines = page.locator(".knowledge .passage", has_text=heading).locator(".prose")
        assert found[known] and lines.all_text_contents() == [each["text"] for each in found[known]]
    expect(page.locator(".habits")).to_contain_text("Survives a rewrite")

    page.keyboard.press("Home")
    turns_shown(page, 1)
    press_button(page, "Lock by milestone")
    shared = list(zip(*([turn.turn for turn in run.turns if turn.milestones] for run in runs), strict=False))
    assert any(left != right for left, right in shared)
    for turns in shared:
        page.keyboard.press("m")
        assert turns_shown(page, page.get_by_label("Scrubber").input_value()) == list(turns)
    press_button(page, "Lock by turn")
    assert turns_shown(page, shared[-1][0]) == [shared[-1][0]] * 2


def test_the_shorter_run_waits_at_its_end(page, site):
    page.goto(f"{site}#/pair/explorer/seed1/turn/100")
    assert turns_shown(page, 100) == [60, 100]


def test_a_sweep_shows_what_compare_says(page, site, library):
    expected = command.report("compare", library / "logs/sweep")
    page.goto(site)
    page.locator("section", has_text="seed1").get_by_role("link", name="Compare").click()
    expect(page.locator(".callout .prose")).to_have_text(expected["conclusion"] + expected["caveats"])
    widths = page.locator(".plots img").evaluate_all(
        "images => Promise.all(images.map(image => image.decode().then(() => image.naturalWidth)))"
    )
    assert len(widths) == 5 and all(widths)
    printed = command.harness("compare", library / "logs/sweep").stdout.partition("\nConclusion")[0]
    shown = page.locator("section:has(table)").all_inner_texts()
    assert "Turns to each milestone" in printed and "censored" in printed
    *results, runs = shown
    assert " ".join([runs, *results]).split() == ["Runs", *printed.split()]
    page.get_by_role("link", name="seed2").click()
    wait_for_turn(page, 1)


def test_an_export_works_under_any_path_of_a_static_host(page, exported):
    handler = partial(SimpleHTTPRequestHandler, directory=exported.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{host.server_port}/site/#/run/seed1/60")
        expect(page.locator(".picture img")).to_be_visible()
        expect(page.locator(".statement").first).to_be_visible()
        host.shutdown()


def test_an_export_holds_no_path_of_this_machine(exported):
    files = [path for path in exported.rglob("*") if path.is_file()]
    assert len(files) > 100
    assert not [path for path in files if str(exported.parent.parent).encode() in path.read_bytes()]


def test_a_pair_that_an_export_left_out_is_still_shown_by_turn(page, exported, tmp_path):
    shutil.copytree(exported, tmp_path / "site", ignore=shutil.ignore_patterns("pairs"))
    page.goto(f"{(tmp_path / 'site/index.html').as_uri()}#/pair/seed2/explorer/milestone/80")
    assert turns_shown(page, 80) == [60, 80]
    expect(page.locator(".notes-diff header")).to_contain_text("holds no diff")


def test_damage_takes_down_only_what_it_touches(page, library, tmp_path):
    for name in ("whole", "no-header", "torn", "no-frames"):
        shutil.copytree(library / "logs/a parent", tmp_path / "logs" / name)
    (tmp_path / "logs/no-header/run.json").write_text("{", encoding="utf-8")
    shutil.rmtree(tmp_path / "logs/no-frames/frames")
    log = tmp_path / "logs/torn/events.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"played","turn":9,', b'"played","turn":,'))
    with viewer() as address:
        page.goto(address)
        expect(page.locator(".run-name a")).to_have_count(3)
        expect(page.locator(".callout h3")).to_have_text(["torn is damaged", "no-header cannot be read"])
        page.goto(f"{address}#/run/torn/12")
        wait_for_turn(page, 8)
        expect(page.locator(".problem")).to_contain_text("is damaged at line")
        page.goto(f"{address}#/run/no-frames/3")
        expect(page.locator(".picture")).to_contain_text("missing or damaged")
        page.goto(f"{address}#/compare/runs")
        expect(page.locator(".callout.red")).to_have_count(3)
        page.goto(f"{address}#/run/nowhere/1")
        expect(page.locator("main")).to_contain_text("There is no run 'nowhere'")


def test_a_log_that_lost_a_line_or_its_header_is_listed_with_the_next_step(page, library):
    kinds = ["call", "notes", "played"]
    for name in [*kinds, "headless"]:
        shutil.copytree(library / "logs/hostile", f"logs/{name}")
    with viewer() as address:
        page.goto(address)
        expect(page.locator("tbody .badge:not(.violet)")).to_have_text(["turn limit"] * 4)
        Path("logs/headless/run.json").unlink()
        for kind in kinds:
            log = Path(f"logs/{kind}/events.jsonl")
            log.write_bytes(re.sub(rb'{"type":"%b","turn":9,.*\n' % kind.encode(), b"", log.read_bytes()))
        expect(page.locator("tbody .badge:not(.violet)")).to_have_text(["damaged"] * 3)
        expect(page.locator(".callout").last).to_contain_text("has a log but no run.json. Restore")
        advice = page.locator(".callout", has_text="notes is damaged").inner_text()
    fork = shlex.split(advice.rpartition(": harness ")[2])
    command.harness(*fork, "--model", "random", "--turns", 9, "--out", "mended")


def test_what_is_unknown_is_sorted_last_both_ways(page, library):
    shutil.copytree(library / "logs/sculpted", "logs/paid")
    shutil.copytree(library / "logs/a parent", "logs/free")
    Path("run.log").write_text("07-13 09:48:46 [press]  start a\n", encoding="utf-8")
    command.harness("import", "run.log", "--out", "logs/unknown")
    with viewer() as address:
        page.goto(address)
        for order in ["paid", "free", "unknown"], ["free", "paid", "unknown"]:
            press_button(page, "Cost")
            expect(page.locator(".run-name a")).to_have_text(order)


def test_links_outlast_a_second_sweep_with_the_same_names(page):
    links = {}
    for sweep, turns in ("older", 2), ("a-newer", 3):
        harness.play("random", rom="courier", turns=turns, out=f"logs/{sweep}/seed1")
        with viewer(sweep) as address:
            page.goto(address)
            links[turns] = page.locator(".run-name a").get_attribute("href")
    with viewer() as address:
        for turns, link in links.items():
            page.goto(address + link)
            expect(page.locator(".counter")).to_contain_text(f"of {turns}")
