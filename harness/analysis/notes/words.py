"""The words that carry a sentence's meaning, in a form that survives rewording, in English and Chinese."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

HAN = "\u3040-\u30ff\u3400-\u9fff"
HAN_FILLERS = "已经|然后|[的了已把在到从给和是要我再先还将并]"

# Everyday words of adventure games. Each line is one meaning, named by its first word.
_SYNONYMS = """
get got gotten fetch collect retrieve obtain acquire receive grab pick 拿到 取得 获得 得到 领取 拿 取
deliver delivery bring brought give gave given hand 送达 送到 送给 交给 交付 递送 送
beat beaten defeat win won fight fought challenge 打败 击败 战胜 挑战
find found locate search 找到 寻找 找
open unlock 打开 解锁
talk speak spoke 对话 交谈
go went head walk travel proceed continue 前往 去 走
move movement 移动
work fail block 有效 无效 失败
parcel package packet 包裹
shop mart store 商店
professor prof 博士
"""
_FILLERS = """
a an the and or but so of to in on at by for from with into onto via as is are was were be been being am it
its this that these those i my me we our you your he him his she her they them their there here has have had
do does did will would should can could may might must then than also if when while
"""
_EMPTY = """
need needs still just now again already yet very not no never cannot t s don doesn didn isn after before up
back over about all any some first next done complete completed finished successfully quest task errand goal
objective todo time
"""
FILLERS = frozenset(_FILLERS.split())
# A number after one of these is a reading that changes, and after any other word it is part of a name.
_GAUGES = {"hp", "pp", "lv", "lvl", "level", "exp", "xp", "money", "turn", "step", "x", "y", "score", "slot"}

_TOKEN = re.compile(rf"([{HAN}]+)|([^\W\d_{HAN}]+)(?: ?#?([0-9]+)(?![0-9/%]))?")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_ACCENT = re.compile("[\u0300-\u036f]")


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_MEANINGS = {_stem(word): _stem(line.split()[0]) for line in _SYNONYMS.split("\n") for word in line.split()}
_EMPTY_WORDS = FILLERS.union(_EMPTY.split())
_KNOWN_HAN = sorted((word for word in _MEANINGS if not word.isascii()), key=len, reverse=True)
_HAN_BREAK = re.compile(f"({'|'.join(_KNOWN_HAN)})|完成|需要|必须|目标|任务|现在|{HAN_FILLERS}")


def fold(text: str) -> str:
    """Lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.lower())))


def meanings_of(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_meanings, _TOKEN.findall(fold(text)))))


def spellings(word: str) -> list[str]:
    """Folded text can hold `word` only if it holds one of these."""
    return [word.partition("#")[0], *(other for other, meaning in _MEANINGS.items() if meaning == word)]


@lru_cache(maxsize=8192)
def _meanings(token: tuple[str, str, str]) -> list[str]:
    han, written, number = token
    if han:  # Chinese has no spaces, so what is not a known word is taken two characters at a time.
        runs = filter(None, _HAN_BREAK.split(han))
        pairs = (run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1)))
        return [_MEANINGS.get(pair, pair) for pair in pairs]
    word = _MEANINGS.get(_stem(written), _stem(written))
    numbered = [f"{word}#{number}"] if number and written not in _GAUGES else []
    return [] if written in _EMPTY_WORDS else [word, *numbered]


DEEDS = meanings_of("get deliver beat find catch open talk buy")
# Goals made only of these come and go all the time.
ROUTINE = meanings_of(
    "go move north south east west left right down top bottom exit enter leave return reach heal explore "
    "press wait try keep toward towards through out around way path use check finish advance dialog dialogue"
)
