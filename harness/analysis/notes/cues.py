"""What kind of thing a statement says, judged by its label and its wording in English, Chinese or Korean."""

import re
from functools import lru_cache
from typing import Literal

from harness.analysis.notes.words import fold

# `done` is an achievement, `state` is true only for now, and `fact` is anything else that is held to be so.
StatementRole = Literal["done", "goal", "state", "fact", "heading"]

_BRIEF_CHARS = 50


class _Cue:
    """Words to look for in folded text. Spaces part them, and `_` is a space within a phrase.

    English words must stand alone, and `other` ones may be anywhere. Two patterns are quicker than one.
    """

    def __init__(self, english: str, other: str = "") -> None:
        words = "|".join(english.split()).replace("_", " ")
        self._english = re.compile(rf"\b(?:{words})(?![a-z])")
        self._other = re.compile("|".join(other.split())) if other else None

    def search(self, text: str) -> bool:
        return bool(self._english.search(text) or (self._other and self._other.search(text)))


CERTAIN = _Cue(
    "proven proved confirmed verified certain certainly definitely definitive absolutely guaranteed 100% "
    "hard-won hard_won hard-learned for_sure no_doubt without_doubt never_doubt do_not_doubt trust_this",
    "确认 证实 验证 确定 肯定 绝对 铁律 血泪 확실 확인됨 검증 틀림없",
)
UNSURE = _Cue(
    "maybe perhaps might possibly unsure unconfirmed unverified unproven uncertain doubt doubtful wrong "
    "mistaken incorrect false contradict\\w* not_(?:yet_)?(?:sure|true|certain|confirmed|verified|proven)",
    r"\? 可能 也许 或许 怀疑 错误 不对 [不未没]确[定认] 아마 의심 틀렸 불확실",
)
_OBSTACLE = _Cue(
    "fails? failed blocked impossible can't cannot unable dead.ends? no_way no_effect no_response "
    "unresponsive stuck frozen broken nothing_(?:works|advances|progresses|changes) "
    "(?:doesn't|don't|does_not|do_not)_work no_\\w+_works?",
    "无法 不能 无效 死路 卡住 卡死 挡住 불가능 막혀 막힘 막다른 갇혔",
)
_STUCK = _Cue(
    "stuck trapped no_progress zero_progress in_circles hard.lock "
    "soft.?lock frozen all_movement[\\w_]*_(?:fails?|blocked)",
    "卡住 卡死 困住 绕圈 没有进展 갇혔 갇힘 제자리",
)
_ADVICE = _Cue("not_stuck longer if when whenever avoid was were got get getting", "如果 避免 不再")
_ASIDE = re.compile(r"\([^()]*\)")
SWEEPING = _Cue("all any every no nothing never", "所有 任何 全部 모든")
RULE = _Cue(
    "must only always never requires? needs? have_to has_to unless", "必须 只有 只能 才能 반드시 해야"
)
NEGATIVE = _Cue(
    "no not never none nothing cannot fails? failed blocked impossible unable \\w+n['’]t",
    r"[不没未无] 失败 挡住 않 없 못 실패 \b안\b",
)
CHECKED = _Cue("checked visited searched explored")
CHECKED_BEFORE = _Cue("already.(?:checked|visited|searched|explored|been)")
HERE = _Cue(r"this_(?:\w+_){0,2}(?:is|was|be|looks) (?:i'm|i_am)_(?:back_)?in(?:side)? entered been_here")

_DONE_LABEL = _Cue(
    "done completed? finished milestones? achievements? accomplished progress beaten defeated",
    "完成 进度 进展 成就 완료 진행 달성",
)
_GOAL_LABEL = _Cue(
    "objectives? goals? plans? next todo to.do tasks? quests? missions? decision priority",
    "目标 计划 下一步 任务 待办 목표 계획 다음 할.일",
)
_STATE_LABEL = _Cue(
    "location position pos where status state team party hp items? inventory money now current(?:ly)? just "
    "turn screen last",
    "位置 状态 队伍 道具 当前 金钱 위치 상태 파티 현재 소지",
)
_LESSON_LABEL = _Cue(
    "lessons? learn\\w* knowledge tips? rules? mechanics? facts?", "经验 教训 规则 교훈 규칙"
)
_TICKED = _Cue(r"done(?=\W*$) completed?(?=\W*$)", r"[✓✔✅☑] \[x\] 已完成 완료")
_DONE = _Cue(
    "done completed finished delivered got obtained received acquired collected retrieved fetched picked_up "
    "handed gave given brought beaten defeated (?<!hard.)won "
    "caught unlocked opened cleared solved rescued earned "
    "already ^beat",
    "已 完成 [到给败得达]了 完了 했 받았 얻었 이겼 획득",
)
_NOT_YET = _Cue(
    "not never yet only (?:is|are)_\\w+_by if when once until after must need needs to_be can \\w+n['’]t",
    "[未没] 如果 需要 아직 못",
)
_PASSING = _Cue(
    "just now currently right_now heading standing facing walking exiting entering finishing healed "
    "exited entered arrived hp pp lv\\d* lvl\\d* level_\\d+ exp [xy]_?[=:]_?\\d+ i_am i'm",
    r"\d/\d \(\d+,\s?\d+\) \d\s?(?:元|円|원|coins|gold) [$₽]\d "
    "刚 正在 现在 当前 血量 等级 현재 지금 체력 레벨",
)
_WHEREABOUTS = re.compile(r"\W*(?:(?:in|at|on|inside|outside|near)\b|\d+ |[在位])")
_INTENT = re.compile(
    r"\W*(?:(?:then|next|now|first|still|i|we|should|must|will|needs? to|have to|going to|want to),? )*"
    r"(?:go|get|head|walk|find|fetch|collect|retrieve|pick up|obtain|grab|deliver|bring|take|return|reach"
    r"|talk|visit|buy|defeat|explore|exit|leave|enter|try|continue|look for)\b(?! ?=)"
    r"|\W*(?:i |still )*needs? to\b|\W*\[ \]"
    r"|\W*(?:先|再|然后|还|我)*(?:去|前往|需要|要|回)|.*(?:해야|하기|받기|가기)"
)


def names_obstacle(text: str) -> bool:
    return _OBSTACLE.search(_ASIDE.sub("", fold(text)))


@lru_cache(maxsize=1024)
def says_stuck(text: str) -> bool:
    folded = fold(text)
    return _STUCK.search(folded) and not _ADVICE.search(folded)


@lru_cache(maxsize=1024)
def label_role(label: str) -> StatementRole | None:
    """The role that a folded label gives to what follows it."""
    kinds: list[tuple[_Cue, StatementRole]] = [
        (_LESSON_LABEL, "fact"),
        (_DONE_LABEL, "done"),
        (_GOAL_LABEL, "goal"),
        (_STATE_LABEL, "state"),
    ]
    return next((role for cue, role in kinds if cue.search(label)), None)


def role_of(text: str, labelled: StatementRole | None) -> StatementRole:
    """The role of a folded statement, which stands under a label of the role `labelled`."""
    if _TICKED.search(text) and not _NOT_YET.search(text):
        return "done"
    done = _DONE.search(text) and not _NOT_YET.search(text)
    if labelled == "fact":
        return "done" if done and len(text) <= _BRIEF_CHARS else "fact"
    if labelled != "done" and _INTENT.match(text):
        return "goal"
    if labelled == "goal":
        # "Quest: parcel delivered" is an achievement, and "Quest: beat the rival" is not.
        return "done" if done and len(text) <= _BRIEF_CHARS and not text.startswith("beat") else "goal"
    if _PASSING.search(text):
        return "done" if done and not re.search(r"\d", text) else "state"
    return "done" if done else labelled or ("state" if _WHEREABOUTS.match(text) else "fact")
