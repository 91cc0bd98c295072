"""The text under a timelapse."""

import re
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from harness.common.fonts import CJK_FONT
from harness.common.terminal import inert

_SIMPLIFIED_CHINESE_FACE = 2
_SIZE = 18
_LINE = 26
_MARGIN = 10
_THOUGHT_LINES = 6
_LONGEST_TEXT = 1000
_BRIGHT = 255
_DIM = 205
# A line may break after any Chinese or Japanese character.
_WORD = re.compile(r"[^ \u2e80-\u9fff\uff00-\uffef]{1,20} ?|.")

WordPictures = list[Image.Image]


class Captions:
    """A caption is a grey picture, white on black, with a fixed size."""

    def __init__(self, width: int, *, thoughts: bool) -> None:
        self.size = width, 2 * _MARGIN + _LINE * (1 + _THOUGHT_LINES * thoughts)
        self._font = ImageFont.truetype(
            CJK_FONT, _SIZE, _SIMPLIFIED_CHINESE_FACE, layout_engine=ImageFont.Layout.BASIC
        )
        self._room = width - 2 * _MARGIN
        # Drawing a word takes far longer than pasting it.
        self._word = lru_cache(maxsize=4096)(self._draw_word)

    def draw(self, left: str, right: str, thought: str) -> Image.Image:
        caption = Image.new("L", self.size)
        [heading] = self._lines(left, self._room, 1)
        self._paste(caption, heading, _MARGIN, 0, _BRIGHT)
        [beside] = self._lines(right, self._room - _width(heading) - _SIZE, 1)
        self._paste(caption, beside, _MARGIN + self._room - _width(beside), 0, _BRIGHT)
        for row, line in enumerate(self._lines(thought, self._room, _THOUGHT_LINES), 1):
            self._paste(caption, line, _MARGIN, row, _DIM)
        return caption

    def _draw_word(self, word: str) -> Image.Image:
        picture = Image.new("L", (max(1, round(self._font.getlength(word))), _LINE))
        ImageDraw.Draw(picture).text((0, _LINE // 2), word, 255, self._font, "lm")
        return picture

    def _lines(self, text: str, room: int, most: int) -> list[WordPictures]:
        lines: list[WordPictures] = [[]]
        for word in map(self._word, _WORD.findall(inert(" ".join(text[:_LONGEST_TEXT].split())))):
            line = lines[-1]
            if not line or _width(line) + word.width <= room:
                line.append(word)
            elif len(lines) < most:
                lines.append([word])
            else:
                line.append(self._word("…"))
                while len(line) > 1 and _width(line) > room:
                    del line[-2]
                break
        return lines

    @staticmethod
    def _paste(caption: Image.Image, line: WordPictures, x: int, row: int, shade: int) -> None:
        for word in line:
            caption.paste(shade, (x, _MARGIN + row * _LINE), word)
            x += word.width


def _width(line: WordPictures) -> int:
    return sum(word.width for word in line)
