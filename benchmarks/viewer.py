"""The viewer in headless Chromium, and each export, on a run and on one ten times as long."""

import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx

from benchmarks.measure import measure, megabytes
from tests.support.browser import chromium, find_chromium, viewer
from tests.support.scripted_runs import long_run
from tests.support.server import Server

SIZES = (2_000, 20_000)
OPENINGS = 3
STEPS = 120
VIDEOS = ("gif", "mp4")
SAMPLED = ("--every", 10)
LIVE_TURNS = 200
CLERK_TURNS = {"clerk": 122, "clerk-long": 1_002}

# Milliseconds from the start of navigation until a screenshot has been painted.
FIRST_SCREEN = """
new MutationObserver((_, observer) => {
  if (!document.querySelector(".picture img")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.firstScreen = performance.now())));
}).observe(document, { childList: true, subtree: true });
"""
# Milliseconds from a key, or a move of the scrubber, until the new turn has been painted.
STEP = """(target) => new Promise((resolve) => {
  const [main, slider] = [document.querySelector("main"), document.querySelector(".scrubber")];
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(main, { attributeFilter: ["data-turn"] });
  const arrow = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
  if (!target) return document.body.dispatchEvent(arrow);
  slider.value = target;
  slider.dispatchEvent(new Event("input"));
})"""


def first_screen(browser: Any, address: str) -> tuple[Any, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(FIRST_SCREEN)
    page.goto(address)
    return page, page.wait_for_function("() => window.firstScreen").json_value()


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} / {statistics.quantiles(times, n=20)[-1]:.0f}"


def steps(page: Any, turns: int) -> list[str]:
    """They follow the first screen at once, so a server is still busy with its audit."""
    jumps = random.Random(0).sample(range(2, turns), STEPS // 3)
    arrows = [None] * min(STEPS, turns // 4)
    times = [[page.evaluate(STEP, target) for target in targets] for targets in (arrows, jumps)]
    return list(map(spread, times))


def time_page(browser: Any, folder: Path, site: Path, turns: int) -> None:
    fragment = f"#/run/{folder.name}/{turns * 3 // 4}"
    served, from_disk = [], []
    for opening in range(OPENINGS):
        last = opening == OPENINGS - 1
        with viewer(folder) as address:
            wait_until_serving(address)
            page, milliseconds = first_screen(browser, address + fragment)
            served.append(milliseconds)
            served_steps = steps(page, turns) if last else []
            page.close()
        page, milliseconds = first_screen(browser, (site / "index.html").as_uri() + fragment)
        from_disk.append(milliseconds)
        disk_steps = steps(page, turns) if last else []
        page.close()
    for source, firsts, (step, jump) in ("server", served, served_steps), ("disk", from_disk, disk_steps):
        print(f"{turns:>7,} {source:<8}{statistics.median(firsts):>14.0f}{step:>14}{jump:>14}")


def wait_until_serving(address: str) -> None:
    """This reads no run, so the first screen still pays for reading the whole log."""
    httpx.get(f"{address}icon.svg", trust_env=False, timeout=60)


def time_clerk(browser: Any, scratch: Path) -> None:
    """Under `tight`, many answers are wrong, and each has to be explained."""
    for game, turns in CLERK_TURNS.items():
        folder, site = scratch / game, scratch / f"html-{game}"
        measure("--model", "scribe", "--rom", game, "--rule", "tight", "--seed", 1, "--out", folder)
        measure("export", folder, "--format", "html", "--out", site)
        print(game)
        time_page(browser, folder, site, turns)


def time_live_run(browser: Any, folder: Path) -> None:
    """The same run, alone and with a page that follows it."""

    def play(name: str) -> float:
        options = [*server.options("kimi-k3"), "--rom", "courier", "--turns", LIVE_TURNS]
        return measure(*options, "--out", folder / name).wall

    folder.mkdir()
    with Server(delay=0.1) as server, ThreadPoolExecutor() as pool:
        alone = play("alone")
        with viewer(folder) as address:
            watched = pool.submit(play, "watched")
            page = browser.new_page()
            page.goto(address)
            page.get_by_role("link", name="watched").click()
            page.wait_for_selector(f'main[data-turn="{LIVE_TURNS}"]', timeout=600_000)
            page.close()
    print(f"\nA run that is followed live takes {watched.result() / alone:.2f}x the time. Target: 1.0x.")


def run(scratch: Path) -> None:
    runs = {n: long_run(scratch / f"turns-{n}", n, n // 10, screenshots=True).path for n in SIZES}
    print("Exports: CPU seconds, peak memory and size. Videos take every tenth turn.")
    print("Target: a video's memory does not grow with the run.")
    for kind in ("jsonl", "csv", "zip", "html", *VIDEOS):
        cells = []
        for turns, folder in runs.items():
            out = scratch / f"{kind}-{turns}"
            spent = measure(
                "export", folder, "--format", kind, "--out", out, *(SAMPLED if kind in VIDEOS else ())
            )
            size = megabytes(out) if out.is_dir() else out.stat().st_size / 1e6
            cells.append(f"{turns:>7,} turns:{spent.cpu:>6.1f} s{spent.peak_mb:>5.0f} MB{size:>6.0f} MB out")
        print(f"{kind:<6}{'   '.join(cells)}", flush=True)
    if not find_chromium():
        print("The page was not timed: there is no chromium on PATH.")
        return
    print("\nMilliseconds, median / 95th percentile. Targets: first screen 1,000, step 50.")
    print(f"{'turns':>7} {'from':<8}{'first screen':>14}{'step':>14}{'far jump':>14}")
    with chromium() as browser:
        for turns, folder in runs.items():
            time_page(browser, folder, scratch / f"html-{turns}", turns)
        time_clerk(browser, scratch)
        time_live_run(browser, scratch / "live")
