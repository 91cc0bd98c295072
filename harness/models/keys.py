"""Finding a key, and keeping it and its address out of all that is recorded or shown."""

import io
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from dotenv import dotenv_values

from harness.common.files import read_text
from harness.errors import InputError
from harness.models.hosts import Host

ENV_FILE = Path(".env")
HIDDEN = "[key]"

# Stand-ins such as "ollama" or "x" are no secret, and hiding them would garble ordinary words.
_STAND_IN = re.compile(r"[A-Za-z]{0,11}|.{0,5}")
_COMMON_PART = re.compile(r"/?(.{0,2}|v\d\w*|api|openai|anthropic|chat|completions|messages|responses)")


def find_key(host: Host) -> str:
    """The key from the environment or else ./.env, or "" if the host can do without."""
    name = host.key_variable
    key = os.environ.get(name, "").strip()
    if not key and ENV_FILE.is_file():
        # Without interpolation, a .env that came with someone's folder cannot pass off another secret.
        values = dotenv_values(stream=io.StringIO(read_text(ENV_FILE)), interpolate=False)
        key = (values.get(name) or "").strip()
    if not key and not host.is_self_hosted:
        raise InputError(f"{name} is not set. Put it in the environment, or in a .env file in this folder.")
    if not re.fullmatch(r"[!-~]{0,4096}", key):
        raise InputError(f"{name} holds a space, a curly quote or something else that no key has.")
    return key


def has_key(host: Host) -> bool:
    return not host.is_self_hosted or bool(find_key(host))


def key_redactor(key: str) -> Callable[[str], str]:
    """Hides a key in text, also where JSON or a URL spells some of it with escapes."""
    return str if _STAND_IN.fullmatch(key) else partial(re.compile(_spelled(key)).sub, HIDDEN)


def address_redactor(base_url: str) -> Callable[[str], str]:
    """Hides each part of a user's address in what a server says. A gateway's path can hold a token."""
    url = urlsplit(base_url.strip())
    path = unquote(url.path).removesuffix("/").removesuffix("/v1")
    parts = {
        url.netloc,
        url.hostname or "",
        path,
        *path.split("/"),
        *dict(parse_qsl(url.query)).values(),
    }
    telling = sorted((part for part in parts if not _COMMON_PART.fullmatch(part)), key=len, reverse=True)
    pattern = rf"(?<![a-z0-9])(?:{'|'.join(map(_spelled, telling)) or '(?!)'})(?![a-z0-9])"
    return partial(re.compile(pattern, re.IGNORECASE).sub, "[address]")


def _spelled(text: str) -> str:
    return "".join(map(_spellings, text))


def _spellings(char: str) -> str:
    plain = r"\\?/" if char == "/" else re.escape(char)
    return rf"(?:{plain}|(?:\\u00|%)(?i:{ord(char):02x}))"
