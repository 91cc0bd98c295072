"""Knowing a model's control tokens by their shape, where a server has left them in its text.

Prose and maps also have `<`, `|` and `>`, so each shape asks for more than those.
"""

import re

# A word that touches a bar inside its brackets: <|sep|>, <|channel>, <channel|>, <｜tool▁sep｜>.
_NAME = r"/?[A-Za-z]{2}\w[\w▁:.｜-]{0,60}"
_BARRED = rf'</?[|｜]{_NAME}[|｜]?>|<{_NAME}[|｜]>|<\|"\|>|<｜{_NAME} '
# A tag without a bar could be anyone's, unless it is named for a part of the protocol.
_PART = r"think(?:ing)?|reasoning|tools|tool_?(?:call|use|code|request|response|result)\w*|function_\w+"
_PART_TAG = (
    rf"(?i:[<◁]/?(?:\w+[:_])?(?:{_PART}|invoke|parameter|arg_(?:key|value))[>▷])"
    r"|<(?:\w+:)?(?:function|invoke|tool\w*)(?:=| name=)|\[/?(?:TOOL_(?:CALLS|REQUEST)|THINK|INST|ARGS)\]"
)
_SPECIAL = r"</?(?:s|[be]os|pad|unk|(?:start|end)_of_(?:turn|text|image)|(?:unused|ctrl)\d+)>|\[e~\[|\]~b\]"
_TOKEN = re.compile(rf"{_BARRED}|{_PART_TAG}|{_SPECIAL}|<(?:special|SPECIAL|extra_id)_\d+>")
# Or unless text follows the closing of what only a chat template opened. Our own prompts open two.
_CLOSING_TAG = re.compile(r"</(?!notes>|handoff>)([a-z][\w:-]*)>(?=\s*\w)")
_OPENING_TAG = re.compile(r"<([a-z][\w:-]*)")
# A tag in quotes, or an opening one in mid-sentence, is only talked about. Within a text, <s> strikes out.
_MENTION = re.compile(r"""([`"'])[<\[]/?[\w:]+[>\]]\\?\1|(?<=\w )<\w+>(?=,? [a-z])|(?<=\s)<s>[^<]*</s>""")

# Tokens that only frame an answer. Those of thinking or of a call say that the text is no answer.
_PLAIN = r"(?![^>]{0,60}(?i:think|thought|reason|tool|call|channel))"
_KIMI_FRAME = r"<\|(?:open|close)\|>(?:response|message)<\|sep\|>"
_OPENING = re.compile(rf"\A(?:\s*(?:{_KIMI_FRAME}|<s>|<bos>|{_PLAIN}<[|｜](?i:begin|start)[\w▁]+[|｜]>))+")
_CLOSING = re.compile(rf"(?:(?:{_KIMI_FRAME}|{_SPECIAL}|{_PLAIN}(?:{_BARRED}))\s*)+")


def has_brackets(text: str) -> bool:
    """Every token has one, and this is a hundred times quicker than the patterns."""
    return any(bracket in text for bracket in "<[]◁")


def holds_control_token(text: str) -> bool:
    if not has_brackets(text):
        return False
    meant = _MENTION.sub("", text)
    unopened = set(_CLOSING_TAG.findall(meant.lower())) - set(_OPENING_TAG.findall(text.lower()))
    return bool(unopened or _TOKEN.search(meant))


def unframed(text: str) -> str:
    """Without the tokens around it, if it holds no others."""
    if not holds_control_token(text):
        return text
    inner = _CLOSING.sub(lambda run: run[0] if run.end() < len(text) else "", text)
    inner = _OPENING.sub("", inner).strip()
    return text if holds_control_token(inner) else inner
