"""Knowing a model's control tokens by their shape, where a server has left them in its text.

Prose and maps also have `<`, `|` and `>`, so each shape asks for more than those.
"""

import re

# A word that touches a bar inside its brackets: <|sep|>, <|channel>, <channel|>, <｜tool▁sep｜>, ◁think▷.
_NAME = r"/?[A-Za-z]{2}\w[\w▁:.｜-]{0,60}"
_BARRED = re.compile(rf'</?[|｜]{_NAME}[|｜]?>|<{_NAME}[|｜]>|◁{_NAME}▷|<\|"\|>|<｜{_NAME} ')
# A tag without a bar could be anyone's, unless it is named for a part of the protocol.
_CALL = r"tool_?(?:call|use|code|request|response|result)\w*|function(?:_\w+)?|invoke"
_TURN = r"(?:start|begin|end)_of_\w+|[be]os|(?:unused|ctrl|special_|extra_id_)\d+"
_PROTOCOL_TAG = re.compile(
    rf'(?i:</?(?:\w+:)?(?:think(?:ing)?|thought|{_CALL}|{_TURN})(?:=[\w.]+| name="[\w.]+")?>)'
    r"|\[(?:TOOL_(?:CALLS|REQUEST)|THINK)\]"
)
# Or unless it closes what the text never opened, since a chat template did: </think>, </s>, [/INST].
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:-]*)>|\[/([A-Z_]{3,})\]")
_OPENING_TAG = re.compile(r"[<\[]([A-Za-z][\w:-]*)")
# A tag in quotes, or an opening one in the middle of a sentence, is only being talked about.
_MENTION = re.compile(r"""([`"'])[<\[]/?[\w:]+[>\]]\\?\1|(?<=\w )<\w+>(?=,? [a-z])""")


def holds_control_token(text: str) -> bool:
    if _BARRED.search(text):
        return True
    meant = _MENTION.sub("", text)
    closed = {angled or squared for angled, squared in _CLOSING_TAG.findall(meant)}
    return bool(_PROTOCOL_TAG.search(meant) or closed - set(_OPENING_TAG.findall(text)))
