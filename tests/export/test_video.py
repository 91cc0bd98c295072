import io
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from harness.export.captions import Captions
from tests.support.command import harness
from tests.support.scripted_runs import walking, write_run

CAPTIONS = Captions(480, thoughts=True)


def screenshot(run, turn, scale):
    image = Image.open(io.BytesIO(run.png(turn.frame))).convert("RGB")
    return np.asarray(image.resize((image.width * scale // 2, image.height * scale // 2), Image.NEAREST))


def test_a_gif_has_the_exact_pixels_of_each_chosen_turn(run):
    harness(
        "export", "run", "--format", "gif", "--turns", "5-100", "--every", 5, "--fps", 4, env={"PATH": ""}
    )
    with Image.open("run.gif") as gif:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
        assert gif.info["duration"] == 250
    for frame, turn in zip(frames, run.turns[4:100:5], strict=True):
        assert np.array_equal(frame[:432], screenshot(run, turn, 3))
    assert len({frame[432:].tobytes() for frame in frames}) == len(frames)


def test_white_stays_white_when_the_palette_changes():
    def play(turn):
        pixels = np.full((160, 240), 0xFFFFFFFF, np.uint32)
        pixels[: 4 * turn] = 0xFF000000 + np.arange(4 * turn, dtype=np.uint32)[:, np.newaxis] * turn
        return pixels, ["a"]

    run = write_run(Path("run"), 6, play=play)
    harness("export", "run", "--format", "gif")
    with av.open("run.gif") as video:
        for frame, turn in zip(video.decode(video=0), run.turns, strict=True):
            assert np.array_equal(frame.to_ndarray(format="rgb24")[:320], screenshot(run, turn, 2))


def test_an_mp4_has_each_turn_in_its_true_colours(run):
    harness("export", "run", "--format", "mp4", "--turns", "-30", "--thoughts", env={"PATH": ""})
    with av.open("run.mp4") as video:
        assert video.duration == 30 * av.time_base
        for frame, turn in zip(video.decode(video=0), run.turns[:30], strict=True):
            picture = frame.to_ndarray(format="rgb24", src_colorspace="itu709")
            assert np.abs(picture[:576].astype(int) - screenshot(run, turn, 4)).mean() < 4
            assert picture[576:].max() > 200


def test_several_runs_give_a_video_each():
    for name in ("one", "two"):
        write_run(Path("study", name), 2, play=walking(lambda turn: turn))
    harness("export", "study", "--format", "gif")
    assert sorted(path.name for path in Path("study-gif").iterdir()) == ["one.gif", "two.gif"]


def test_a_run_without_screenshots_is_refused():
    write_run(Path("run"), 3)
    assert "no screenshots" in harness("export", "run", "--format", "mp4", expect=2).stderr


@pytest.mark.parametrize("letters", ["宝可梦寶夢", "포켓몬", "ポケも", "↑↓←→é"])
def test_each_letter_has_a_shape_of_its_own(letters):
    missing = "\U0010fffd"
    shapes = {CAPTIONS.draw("Turn 1", "A", letter).tobytes() for letter in [*letters, missing, ""]}
    assert len(shapes) == len(letters) + 2


@given(st.text(max_size=300) | st.text("宝 Wi", min_size=200, max_size=600))
def test_any_text_stays_inside_the_caption(text):
    caption = np.asarray(CAPTIONS.draw("Turn 20,000 (assisted)", "START " * 30, text))
    assert caption.any() and not caption[:, -10:].any() and not caption[-10:].any()
