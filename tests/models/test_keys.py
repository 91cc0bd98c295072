import json
import os
from contextlib import closing
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

import anthropic
import pytest

from harness.errors import InputError
from harness.models.hosts import HOSTS
from harness.models.keys import find_key, key_redactor
from tests.support.conversation import Conversation, talking_to
from tests.support.server import KEY, Server

MOONSHOT = HOSTS["moonshot"]


@pytest.mark.parametrize(
    "saved",
    [
        f"MOONSHOT_API_KEY={KEY}",
        f"\ufeffMOONSHOT_API_KEY={KEY}\r\nOTHER=1\r\n",
        f'# 密钥\r\nexport MOONSHOT_API_KEY = "{KEY}"  # mine\r\n',
        f"MOONSHOT_API_KEY=' {KEY} '\n",
    ],
)
def test_an_env_file_as_editors_save_it(saved):
    Path(".env").write_bytes(saved.encode())
    assert find_key(MOONSHOT) == KEY


def test_the_environment_comes_before_the_file(monkeypatch):
    Path(".env").write_text("MOONSHOT_API_KEY=from-file", encoding="utf-8")
    monkeypatch.setenv("MOONSHOT_API_KEY", "")
    assert find_key(MOONSHOT) == "from-file"
    monkeypatch.setenv("MOONSHOT_API_KEY", f"{KEY}\r\n")
    assert find_key(MOONSHOT) == KEY


def test_a_missing_key_is_named_even_beside_a_folder_called_env():
    Path(".env").mkdir()
    with pytest.raises(InputError, match="MOONSHOT_API_KEY is not set"):
        Conversation("kimi-k3")


def test_a_utf16_file_is_named():
    Path(".env").write_text(f"MOONSHOT_API_KEY={KEY}", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        find_key(MOONSHOT)


@pytest.mark.parametrize("key", [f"“{KEY}”", f"Bearer {KEY}", f"{KEY}\nx"])
def test_a_mangled_key_is_refused_without_being_shown(key, monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", key)
    with pytest.raises(InputError, match="MOONSHOT_API_KEY holds") as caught:
        find_key(MOONSHOT)
    assert KEY not in str(caught.value)


def test_an_env_file_gives_its_own_key_and_nothing_else(monkeypatch):
    monkeypatch.setenv("OTHER_SECRET", "private")
    Path(".env").write_text("MOONSHOT_API_KEY=${OTHER_SECRET}", encoding="utf-8")
    assert find_key(MOONSHOT) == "${OTHER_SECRET}"


@pytest.mark.parametrize("name", ["kimi-k3", "claude-fable-5-2"])
def test_no_variable_diverts_a_request(name):
    with Server() as other:
        variables = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"]
        env = dict.fromkeys(variables, other.url) | {"NO_PROXY": "", "no_proxy": ""}
        with talking_to(name, env=env) as talk:
            assert talk.turn().calls
    assert other.connections == 0


def test_an_unknown_server_gets_no_providers_key(monkeypatch):
    for host in HOSTS.values():
        if host.key_variable != "HARNESS_API_KEY":
            monkeypatch.setenv(host.key_variable, "sk-one-that-the-server-would-refuse")
    with Server() as server, closing(Conversation("some-model", server.base_url("some-model"))) as talk:
        assert talk.turn().calls


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:8080",
        "ftp://localhost/v1",
        "http://",
        "http://a:secret@localhost",
        "http://localhost:99999",
    ],
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="--base-url must look like") as caught:
        Conversation("some-model", address)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("kimi-k3", "/v1/"),
        ("kimi-k3", "/v1/chat/completions"),
        ("kimi-k3", "/v1?api-version=1"),
        ("claude-fable-5-2", "/"),
        ("claude-fable-5-2", "/v1"),
        ("claude-fable-5-2", "/v1/messages"),
    ],
)
def test_an_address_as_users_paste_it(name, path, monkeypatch):
    monkeypatch.setenv(HOSTS["moonshot" if "kimi" in name else "anthropic"].key_variable, KEY)
    with Server() as server, closing(Conversation(name, server.url + path)) as talk:
        assert talk.turn().calls


def test_claude_gets_the_key_and_the_version_as_its_sdk_sends_them():
    class Listening(Server):
        def respond(self, path, headers, body):
            heard.append([path, *map(headers.get, ["authorization", "x-api-key", "anthropic-version"])])
            return super().respond(path, headers, body)

    heard = []
    with Listening(keep=True) as server, patch.dict(os.environ, server.env):
        with closing(Conversation("claude-fable-5-2", server.url)) as talk:
            talk.turn()
        with anthropic.Anthropic(api_key=KEY, base_url=server.url) as client:
            list(client.messages.create(**json.loads(server.bodies[0])))
    assert heard[0] == heard[1]


def test_escaped_spellings_are_hidden_and_stand_ins_are_left_alone():
    key = "sk-a/b+c=1234"
    assert key_redactor(key)(f"{key} {quote(key, safe='')} sk-a\\/b\\u002Bc=1234") == "[key] [key] [key]"
    assert key_redactor("a")("press a") == "press a"
    assert key_redactor("secret")("a secret door") == "a secret door"
    assert key_redactor("")("text") == "text"


@pytest.mark.parametrize("name", ["kimi-k3", "claude-fable-5-2"])
def test_an_unusable_proxy_is_named_before_anything_is_sent(name, monkeypatch):
    for variable, value in (
        Server.env | {"https_proxy": "socks://me:secret@127.0.0.1:1", "no_proxy": "x"}
    ).items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match="proxy") as caught:
        Conversation(name)
    assert "secret" not in str(caught.value)
