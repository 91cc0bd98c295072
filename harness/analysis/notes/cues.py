"""What kind of thing a fact says, judged by its label and its wording in English or Chinese."""

import re
from functools import lru_cache
from typing import Literal

from harness.analysis.notes.words import fold

# `done` is an achievement, `state` is true only for now, and `fact` is anything else that is held to be so.
FactRole = Literal["done", "goal", "state", "fact"]

_BRIEF_CHARS = 50


class Cue:
    """Call it with a text. Spaces part its words, and `_` is a space within a phrase.

    English words must stand alone, and `other` ones may be anywhere. Two patterns are quicker than one.
    """

    def __init__(self, english: str, other: str = r"\A(?!)") -> None:
        self._english = re.compile(rf"\b(?:{'|'.join(english.split()).replace('_', ' ')})(?![a-z])")
        self._other = re.compile("|".join(other.split()))

    def __call__(self, text: str) -> bool:
        return bool(self._english.search(folded := fold(text)) or self._other.search(folded))


_CERTAIN = Cue(
    "proven proved confirmed verified certain certainly definitely definitive absolutely guaranteed 100% "
    "hard.won hard-learned for_sure no_doubt without_doubt never_doubt do_not_doubt trust_this",
    "确认 证实 验证 确定 肯定 绝对 铁律 血泪",
)
is_unsure = Cue(
    "maybe perhaps might possibly unsure unconfirmed unverified unproven uncertain doubt doubtful wrong "
    "mistaken incorrect false contradict\\w* not_(?:yet_)?(?:sure|true|certain|confirmed|verified|proven)",
    r"\? 可能 也许 或许 怀疑 错误 不对 [不未没]确[定认]",
)
_OBSTACLE = Cue(
    "fails? failed blocked impossible can't cannot unable dead.ends? no_way no_effect no_response "
    "unresponsive stuck frozen broken nothing_(?:works|advances|progresses|changes) "
    "(?:doesn't|don't|does_not|do_not)_work no_\\w+_works?",
    "无法 不能 无效 死路 卡住 卡死 挡住",
)
_STUCK = Cue(
    "stuck trapped no_progress zero_progress in_circles hard.lock soft.?lock frozen "
    "all_movement[\\w_]*_(?:fails?|blocked)",
    "卡住 卡死 困住 绕圈 没有进展",
)
_ADVICE = Cue("not_stuck longer if when whenever avoid was were got get getting", "如果 避免 不再")
ASIDE = re.compile(r"\([^()]*\)")
denies = Cue(
    "no not never none nothing cannot fails? failed blocked impossible unable \\w+n['’]t",
    "[不没未无] 失败 挡住",
)

_LABELS: dict[FactRole, Cue] = {
    "fact": Cue("lessons? learn\\w* knowledge tips? rules? mechanics? facts?", "经验 教训 规则"),
    "done": Cue(
        "done completed? finished milestones? achievements? progress beaten defeated", "完成 进[度展] 成就"
    ),
    "goal": Cue(
        "objectives? goals? plans? next to.?do tasks? quests? missions?", "目标 计划 下一步 任务 待办"
    ),
    "state": Cue(
        "location position pos where status state team party hp items? inventory money now current(?:ly)? "
        "just turn screen last",
        "位置 状态 队伍 道具 当前 金钱",
    ),
}
_TICKED = Cue(r"done(?=\W*$) completed?(?=\W*$)", r"[✓✔✅☑] \[x\] 已完成")
_DONE = Cue(
    "done completed finished delivered got obtained received acquired collected retrieved fetched picked_up "
    "handed gave given brought beaten defeated (?<!hard.)won caught unlocked opened cleared solved rescued "
    "earned already ^beat",
    "已 完成 [到给败得达]了 完了",
)
_NOT_YET = Cue(
    "not never yet only (?:is|are)_\\w+_by if when once until after must need needs to_be can \\w+n['’]t",
    "[未没] 如果 需要",
)
_PASSING = Cue(
    "just now currently right_now heading standing facing walking exiting entering finishing healed "
    "exited entered arrived hp pp lv\\d* lvl\\d* level_\\d+ exp [xy]_?[=:]_?\\d+ i_am i'm",
    r"\d/\d \(\d+,\s?\d+\) \d\s?(?:元|円|coins|gold) [$₽]\d 刚 正在 现在 当前 血量 等级",
)
_WHEREABOUTS = re.compile(r"\W*(?:(?:in|at|on|inside|outside|near)\b|\d+ |[在位])")
_INTENT = re.compile(
    r"\W*(?:(?:then|next|now|first|still|i|we|should|must|will|needs? to|have to|going to|want to),? )*"
    r"(?:go|get|head|walk|find|fetch|collect|retrieve|pick up|obtain|grab|deliver|bring|take|return|reach"
    r"|talk|visit|buy|defeat|explore|exit|leave|enter|try|use|continue|look for)\b(?! ?=)"
    r"|\W*(?:i |still )*needs? to\b|\W*\[ \]|\W*(?:先|再|然后|还|我)*(?:去|前往|需要|要|回)"
)


@lru_cache(maxsize=2048)
def is_certain(text: str) -> bool:
    return _CERTAIN(text) and not is_unsure(text)


@lru_cache(maxsize=2048)
def names_obstacle(text: str) -> bool:
    return _OBSTACLE(ASIDE.sub("", text))


@lru_cache(maxsize=2048)
def says_stuck(text: str) -> bool:
    return _STUCK(text) and not _ADVICE(text)


@lru_cache(maxsize=1024)
def label_role(label: str) -> FactRole | None:
    """The role that a label gives to what follows it."""
    return next((role for role, cue in _LABELS.items() if cue(label)), None)


def role_of(text: str, label: str) -> FactRole:
    labelled, text = label_role(label), fold(text)
    if _TICKED(text) and not _NOT_YET(text):
        return "done"
    if labelled not in ("done", "fact") and _INTENT.match(text):
        return "goal"
    done = _DONE(text) and not _NOT_YET(text)
    if labelled in ("fact", "goal"):
        # "Quest: parcel delivered" is an achievement, and "Quest: beat the rival" is not.
        return "done" if done and len(text) <= _BRIEF_CHARS and not text.startswith("beat") else labelled
    if _PASSING(text):
        return "done" if done and not re.search(r"\d", text) else "state"
    return "done" if done else labelled or ("state" if _WHEREABOUTS.match(text) else "fact")
