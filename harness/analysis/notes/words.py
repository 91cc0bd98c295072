"""The words that carry a sentence's meaning, in a form that survives rewording and a change of language."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

HAN = "\u3040-\u30ff\u3400-\u9fff"
HANGUL = "\uac00-\ud7a3"

# Everyday words of adventure games. Each entry is one meaning, named by its first word.
_SYNONYMS = """
get got gotten fetch collect retrieve obtain acquire receive grab pick 拿到 取得 获得 得到
    领取 拿 取 받 얻 가져오 획득 수령
deliver delivery bring brought give gave given hand 送达 送到 送给 交给 交付 递送 送 배달 전달 전해
beat beaten defeat win won fight fought challenge 打败 击败 战胜 挑战 이기 이겼 격파 물리치
find found locate search 找到 寻找 找 찾
catch caught capture 捕获 抓到 잡
open unlock 打开 解锁 열
talk speak spoke 对话 交谈 대화
buy bought purchase 购买 买 구매
heal 治疗 回复 恢复 회복
go went head walk travel proceed continue 前往 去 走
move movement 移动 이동
work fail 有效 无效 失败 실패
parcel package packet 包裹 邮包 소포 택배
letter 信件 편지
key 钥匙 열쇠
badge 徽章 배지
map 地图 지도
door doorway 门 문
shop mart store 商店 상점
professor prof 博士 박사
lab laboratory 研究所 实验室 연구소
gym 道馆 체육관
forest woods 森林 숲
town city village 城市 마을
north 北边 北方 北 북쪽
south 南边 南方 南 남쪽
east 东边 东方 동쪽
west 西边 西方 서쪽
"""
_EMPTY = """
a an the and or but so of to in on at by for from with into onto via as is are was were be been being am
it its this that these those i my me we our you your he him his she her they them their there here has
have had do does did will would should can could may might must need needs then than also still just now
again already yet very not no never cannot t s don doesn didn isn if when while after before up back over
about all any some first next done complete completed finished successfully quest task errand goal
objective todo time
"""
_EMPTY_CJK = "已经|完成|需要|必须|目标|任务|然后|现在|[的了已把在到从给和是要我再先还将并]"
_PARTICLE = re.compile("(?<=.)(에서|에게|으로|[을를이가은는에로의도와과])$")
_EMPTY_KOREAN = {"완료", "목표", "이미", "다시", "다음"}
# A number after one of these is a reading that changes, and after any other word it is part of a name.
_GAUGES = {"hp", "pp", "lv", "lvl", "level", "exp", "xp", "money", "turn", "step", "x", "y", "score", "slot"}

_TOKEN = re.compile(rf"([a-z]+)(?: ?#?([0-9]+)(?![0-9/%]))?|([{HAN}]+)|([{HANGUL}]+)|([^\W\d_a-z]+)")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!Mt\.)(?<!Mr\.)(?<!Prof\.)\s+|(?<=[。！？])|\n")
_ACCENT = re.compile("[\u0300-\u036f]")


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_GROUPS = [line.split() for line in _SYNONYMS.replace("\n ", " ").strip().split("\n")]
_MEANINGS = {_stem(word): _stem(group[0]) for group in _GROUPS for word in group}
_EMPTY_WORDS = frozenset(_EMPTY.split())
_KNOWN_HAN = sorted((word for word in _MEANINGS if re.match(f"[{HAN}]", word)), key=len, reverse=True)
_HAN_BREAK = re.compile(f"({'|'.join(_KNOWN_HAN)})|{_EMPTY_CJK}")


def fold(text: str) -> str:
    """Lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.lower())))


def sentences_of(prose: str) -> list[str]:
    return _SENTENCE_END.split(prose)


def words_of(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_meanings, _TOKEN.findall(fold(text)))))


def spellings(word: str) -> list[str]:
    """Folded text can hold `word` only if it holds one of these."""
    return [word.partition("#")[0], *(other for other, meaning in _MEANINGS.items() if meaning == word)]


@lru_cache(maxsize=16384)
def _meanings(token: tuple[str, str, str, str, str]) -> tuple[str, ...]:
    latin, number, han, hangul, other = token
    if han:
        return _han_meanings(han)
    if hangul:
        bare = _PARTICLE.sub("", hangul)
        known = (_MEANINGS[bare[:size]] for size in (3, 2, 1) if bare[:size] in _MEANINGS)
        return () if bare[:2] in _EMPTY_KOREAN else (next(known, bare[:2]),)
    if latin in _EMPTY_WORDS:
        return ()
    stem = _stem(latin) if latin else other[:5]
    word = _MEANINGS.get(stem, stem)
    return (word, f"{word}#{number}") if number and latin not in _GAUGES else (word,)


def _han_meanings(run: str) -> tuple[str, ...]:
    """Chinese has no spaces, so what is not a known word is taken two characters at a time."""
    found: list[str] = []
    for piece in filter(None, _HAN_BREAK.split(run)):
        if piece in _MEANINGS:
            found.append(_MEANINGS[piece])
        else:
            found += [piece[index : index + 2] for index in range(max(1, len(piece) - 1))]
    return tuple(found)


DEEDS = words_of("get deliver beat find catch open talk buy")
# Goals made only of these come and go all the time.
ROUTINE = words_of(
    "go move north south east west left right down top bottom exit enter leave return reach heal explore "
    "press wait try keep toward towards through out around way path use check finish advance dialog dialogue"
)
