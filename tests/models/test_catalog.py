import subprocess
import sys

import msgspec
import pytest

from harness.errors import InputError
from harness.models.catalog import resolve_model
from harness.models.connect import connect, encode
from harness.models.interface import ModelSettings, Prices, Request, Usage
from harness.models.prices import FREE, cost_of

HERE = "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize(
    ("name", "base_url", "provider", "model"),
    [
        ("kimi-k3", None, "moonshot", "kimi-k3"),
        ("moonshot/kimi-k3", None, "moonshot", "kimi-k3"),
        ("kimi-k3", HERE, "moonshot", "kimi-k3"),
        ("claude-fable-5-2", None, "anthropic", "claude-fable-5-2"),
        ("claude-unreleased-7", HERE, "anthropic", "claude-unreleased-7"),
        ("gpt-6-sol", None, "openai", "gpt-6-sol"),
        ("gemini-3.5-flash", None, "gemini", "gemini-3.5-flash"),
        ("openrouter/moonshotai/kimi-k3", None, "openrouter", "moonshotai/kimi-k3"),
        ("Ollama/qwen3-vl:8b", None, "ollama", "qwen3-vl:8b"),
        ("llama.cpp/any", None, "llamacpp", "any"),
        ("vllm/Qwen/Qwen3-VL", None, "vllm", "Qwen/Qwen3-VL"),
        ("Qwen/Qwen3-VL", HERE, "custom", "Qwen/Qwen3-VL"),
        ("kimi-vl-a3b", HERE, "custom", "kimi-vl-a3b"),
        ("gpt-oss-20b", HERE, "custom", "gpt-oss-20b"),
        ("custom/gpt-4o", HERE, "custom", "gpt-4o"),
        ("random", HERE, "builtin", "random"),
    ],
)
def test_names(name, base_url, provider, model):
    settings = resolve_model(name, own_address=base_url is not None)
    assert (settings.name, settings.provider, settings.model) == (name, provider, model)
    assert provider == "builtin" or settings.max_output_tokens > 4000
    assert msgspec.json.decode(msgspec.json.encode(settings), type=ModelSettings) == settings
    assert b"127.0.0.1" not in msgspec.json.encode(settings)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("kimi3", {}, "Did you mean 'kimi-k3'"),
        ("claude-fable-52", {}, "Did you mean 'claude-fable-5-2'"),
        ("explore", {}, "Did you mean 'explorer'"),
        ("olama/qwen", {}, "Did you mean 'ollama/qwen'"),
        ("ollama", {}, "ollama/MODEL"),
        ("custom/x", {}, "needs --base-url"),
        ("", {}, "not a model's name"),
        ("kimi-k3", {"effort": "very high"}, "one word"),
        ("kimi-k3", {"max_output_tokens": 0}, "--max-output-tokens"),
        *(
            ("kimi-k3", {"prices": text}, "IN,OUT")
            for text in ["3", "a,b", "-1,2", "nan,1", "inf,1", "1,2,3,4,5"]
        ),
    ],
)
def test_mistakes_are_named(name, options, words):
    with pytest.raises(InputError, match=words):
        resolve_model(name, **options)


@pytest.mark.parametrize(
    ("name", "prices", "expected"),
    [
        ("kimi-k3", None, (3, 15, 0.3, 3)),
        ("kimi-k3.1-pro", None, (2, 10, 0.2, 2)),
        ("claude-fable-5", None, (10, 50, 1, 12.5)),
        ("claude-fable-5-2", None, (8, 40, 0.2, 10)),
        ("claude-opus-5-6", None, (4, 20, 0.2, 5)),
        ("claude-sonnet-5-6", None, (2, 10, 0.1, 2.5)),
        ("kimi-k9", "1,2", (1, 2, 1, 1)),
        ("claude-fable-9", "$4, $20, 0.4", (4, 20, 0.4, 5)),
        ("ollama/x", "1,2,3,4", (1, 2, 3, 4)),
    ],
)
def test_prices(name, prices, expected):
    found = resolve_model(name, prices=prices).prices
    assert (found.input, found.output, found.cache_read, found.cache_write) == expected


def test_an_unlisted_price_is_unknown_and_a_local_one_is_nothing():
    assert resolve_model("moonshot/kimi-k9").prices is None
    assert resolve_model("anything", own_address=True).prices is None
    assert resolve_model("ollama/x").prices == resolve_model("random").prices == FREE


def test_the_published_runs_tokens_cost_what_it_was_billed():
    usage = Usage(4_200, 1_954_875, 23_368_855, 513_061)
    assert round(cost_of(usage, resolve_model("claude-fable-5").prices), 2) == 73.50


def test_a_long_request_pays_the_higher_tier_on_every_token():
    prices = resolve_model("claude-haiku-5-5").prices
    assert cost_of(Usage(100_000), prices) == pytest.approx(0.01)
    assert cost_of(Usage(100_000, 0, 1_000, 1_000), prices) == pytest.approx(0.05 + 0.00005 + 0.0025)
    assert cost_of(Usage(10**6), Prices(input=2, output=0, cache_read=0, cache_write=0)) == 2


def test_only_models_that_take_the_parameter_are_asked_for_their_thinking():
    asked = ["claude-fable-5", "claude-opus-4-6", "claude-haiku-5-5", "gpt-5.4", "gpt-6-sol", "o3"]
    others = ["claude-haiku-4-5", "claude-opus-4-20250514", "claude-3-haiku", "gpt-4.1", "gpt-5-chat-latest"]
    assert [name for name in asked + others if resolve_model(name, prices="1,1").ask_for_thinking] == asked


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (ModelSettings(name="x", provider="http://elsewhere", model="x"), "no provider"),
        (ModelSettings(name="x", provider="builtin", model="x"), "no player"),
        (ModelSettings(name="x", provider="python", model="x"), "from Python"),
        (ModelSettings(name="x", provider="custom", model="x"), "--base-url"),
        (ModelSettings(name="x", provider="moonshot", model="x", own_address=True), "--base-url"),
    ],
)
def test_settings_from_a_received_run_choose_no_address(settings, words):
    with pytest.raises(InputError, match=words):
        connect(settings, base_url=None, seed=0)


def test_an_unknown_provider_cannot_be_encoded():
    with pytest.raises(InputError, match="no provider"):
        encode(ModelSettings(name="x", provider="new", model="x"), Request(system="", tools=(), messages=()))


def test_replay_and_keyless_play_load_no_heavy_library():
    code = (
        "import sys, harness.models.connect, harness.models.catalog as c; c.resolve_model('random');"
        "print(sorted({'anthropic', 'httpx', 'genai_prices'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "[]"
