"""Writing the two sides of a failed replay where a person can compare them."""

import difflib
from pathlib import Path

from PIL import Image, ImageDraw

from harness.emulator.screenshots import read_png
from harness.replays.proof import Mismatch

_MARGIN = 20


def write_side_by_side(mismatch: Mismatch, folder: Path) -> Path:
    """Write each side, and both together. Returns the file to open first."""
    folder.mkdir(parents=True, exist_ok=True)
    sides = {"recorded": mismatch.recorded, "replayed": mismatch.replayed}
    pictures = {name: side for name, side in sides.items() if isinstance(side, bytes)}
    if pictures:
        for name, png in pictures.items():
            (folder / f"{name}.png").write_bytes(png)
        together = folder / "side-by-side.png"
        _side_by_side(pictures).save(together)
        return together
    texts = {name: str(side or "") for name, side in sides.items()}
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    recorded, replayed = (text.splitlines() for text in texts.values())
    together = folder / "side-by-side.html"
    together.write_text(
        difflib.HtmlDiff(wrapcolumn=80).make_file(recorded, replayed, "recorded", "replayed"),
        encoding="utf-8",
    )
    return together


def _side_by_side(pictures: dict[str, bytes]) -> Image.Image:
    images = {name: read_png(png).convert("RGB") for name, png in pictures.items()}
    width = max(image.width for image in images.values()) + _MARGIN
    height = max(image.height for image in images.values()) + 2 * _MARGIN
    sheet = Image.new("RGB", (width * len(images) + _MARGIN, height), "white")
    for index, (name, image) in enumerate(images.items()):
        left = _MARGIN + index * width
        sheet.paste(image, (left, _MARGIN))
        ImageDraw.Draw(sheet).text((left, 4), name, fill="black")
    return sheet
