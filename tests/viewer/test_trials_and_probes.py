from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import harness
from harness.analysis.notes.audit import Audit
from harness.probes import store
from harness.viewer.library import Library
from tests.support import command
from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.hostile import MARKUP
from tests.support.scripted_runs import write_run
from tests.support.stored import first_examples

LAPSE = store.Lapse(
    kind="forgotten", question="Key?", turn=20, until=None, lasted=10, cause="notes", rewrite=14, text=MARKUP
)


def export(folder):
    command.harness("export", folder, "--format", "html", "--out", "site")
    return Path("site/index.html").resolve().as_uri()


def follow(page, name, turn):
    page.get_by_role("link", name=name).first.click()
    wait_for_turn(page, turn)


def test_a_wrong_answer_leads_to_its_screen_and_its_rewrite(page):
    run = harness.play("scribe", rom="clerk", rule="tight", seed=1, turns=60, out="clerk")
    misses = Audit(run, run.events).answers.misses
    miss = next(each for each in misses if each.cause == "dropped" and each.trial.kind == "recall")
    lost = next(step for step in miss.steps if step.what == "lost")
    trial, totals = miss.trial, run.totals
    share = f"{totals.trials_right / totals.trials:.0%}"
    with viewer(run.path) as address:
        for site in (address, export(run.path)):
            page.goto(f"{site}#/runs")
            expect(page.locator("tbody")).to_contain_text(share)
            expect(page.locator("thead")).not_to_contain_text("Milestones")
            follow(page, "clerk", 1)
            expect(page.locator(".top")).to_contain_text(f"{share} right")
            press_button(page, "Wrong")
            expect(page.locator(".misses .turn")).to_have_text([str(each.trial.turn) for each in misses])
            assert page.locator(".ticks.below").get_attribute("d").count("M") == len(misses)
            assert not {"Progress", "Stalls", "Milestones"} & {*page.locator(".lane .name").all_inner_texts()}
            for each in misses[: misses.index(miss) + 1]:
                page.keyboard.press("w")
                wait_for_turn(page, each.trial.turn)
            expect(page.locator(".trial")).to_contain_text(trial.question)
            assert page.locator(".trial dd").all_inner_texts()[:3] == [trial.answer, trial.truth, trial.kind]
            for name, turn in (("Screen that told it", trial.told_at), ("that lost it", lost.turn)):
                follow(page, name, turn)
                expect(page.locator(".misses [aria-current] .turn")).to_have_text(str(trial.turn))
                page.locator(f'[data-asked="{trial.turn}"] a').first.click()
                wait_for_turn(page, trial.turn)


def test_a_real_wrong_answer_leads_to_each_screen_and_each_rewrite(page, tmp_path):
    def targets(name):
        return [int(link.get_attribute("data-to")) for link in page.locator(".trial a", has_text=name).all()]

    with viewer(first_examples(tmp_path / "examples")) as address:
        page.goto(f"{address}#/run/clerk-new/91")
        expect(page.locator(".cause")).to_be_visible()
        assert targets("Screen that told it") == [8, 28, 48, 68, 88]
        page.goto(f"{address}#/run/clerk-tight/110")
        wait_for_turn(page, 110)
        expect(page.locator(".cause")).to_contain_text("and then went")
        assert (targets("Rewrite that lost it"), targets("Handoff that lost it")) == ([72], [80])
        page.goto(f"{address}#/run/clerk-tight/54")
        wait_for_turn(page, 54)
        page.locator(".statement", has_text="Rudy19").click()
        wait_for_turn(page, 3)


def test_retention_and_failed_handoffs_are_those_of_the_command_line(page):
    def never_hands_off(request):
        return harness.act("up") if not request.is_handoff else harness.Reply(calls=(harness.call("nap"),))

    harness.play("scribe", rom="clerk", rule="tight", seed=1, turns=70, out="logs/scribe")
    harness.play(never_hands_off, rom="courier", turns=45, out="logs/failing")
    scribe, failing = command.report("runs")
    assert scribe["retention"] > 0 and (failing["failed_handoffs"], failing["unknown_tool_calls"]) == (2, 6)
    (unchecked,) = Library([Path("logs/failing")]).listing()["runs"]
    assert (unchecked["failed_handoffs"], unchecked["unknown_tool_calls"]) == (2, 6)
    with viewer() as address:
        for site in (address, export(Path("logs"))):
            page.goto(f"{site}#/runs")
            expect(page.locator("tr", has_text="scribe")).to_contain_text(f"{scribe['retention']:.2f}")
            expect(page.locator("tr", has_text="failing")).to_contain_text("2 failed handoffs")
            page.goto(f"{site}#/run/scribe/1")
            expect(page.locator(".top")).to_contain_text(f"retention {scribe['retention']:.2f}")
            page.goto(f"{site}#/run/failing/1")
            expect(page.locator(".top")).to_contain_text("2 failed handoffs6 calls of unknown tools")
            wait_for_turn(page, 1)
            page.keyboard.press("h")
            wait_for_turn(page, 20)
            expect(page.locator(".story")).to_contain_text("The handoff failed")


@pytest.fixture
def probed(tmp_path):
    """A run, and a report that is not yet in its file."""
    run = write_run(tmp_path / "run", 30, {5: "Key: shed", 14: ""})
    costs = {"estimate_usd": None, "cost_usd": None}
    return run, store.Report(
        run_id=run.header.id, reader=MARKUP, questions="milestones", answers=[], findings=[LAPSE], **costs
    )


def test_a_probe_appears_while_the_page_is_open_and_in_an_export(page, probed):
    run, report = probed

    def follow_the_lapse():
        expect(page.locator(".list:visible h3").first).to_contain_text("Checked against the referee")
        expect(page.locator(".list .lapse .prose")).to_have_text([MARKUP])
        follow(page, "End of the window", LAPSE.turn)
        follow(page, "Rewrite that did it", LAPSE.rewrite)
        expect(page.locator('[data-lane="Probed"]')).to_be_visible()
        assert page.evaluate("window.pwned") is None

    with viewer(run.path) as address:
        page.goto(address)
        press_button(page, "Findings")
        expect(page.locator(".list:visible")).to_contain_text("The audit found nothing")
        store.path_of(run).write_bytes(b'\xff\n{"type":"report"}\n' + b"[" * 10_000)
        outside = [replace(LAPSE, turn=10**18), replace(LAPSE, rewrite=-1), replace(LAPSE, lasted=-5)]
        store.add(run, replace(report, findings=[*outside, LAPSE]))
        follow_the_lapse()
    page.goto(export(run.path))
    press_button(page, "Findings")
    follow_the_lapse()


def test_a_probes_file_that_is_a_link_is_named_and_not_read(page, probed, tmp_path):
    run, report = probed
    store.add(run, report)
    path = store.path_of(run)
    path.symlink_to(path.rename(tmp_path / "elsewhere"))
    page.goto(export(run.path))
    press_button(page, "Findings")
    expect(page.locator(".list:visible")).to_contain_text("is a link")
    assert str(tmp_path) not in page.content() and not page.locator(".lapse").count()
