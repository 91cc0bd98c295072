"""Where models are served. A new OpenAI-compatible host is one more row.

Replay rebuilds each request from its row, so a released row keeps every field that shapes a request.
"""

from typing import Literal

from msgspec import Struct

from harness.common.files import suggestion
from harness.errors import InputError
from harness.models.interface import Tier

BUILTIN = "builtin"
PYTHON = "python"
CUSTOM = "custom"


class Host(Struct, frozen=True, kw_only=True):
    url: str | None
    key_variable: str
    wire: Literal["chat", "messages", "responses"] = "chat"
    headers: dict[str, str] = {}
    # Only a host that has these can summarise a conversation itself.
    compaction_headers: dict[str, str] = {}

    # Patterns: the names that mean this host without `provider/`, and the models that hide their thinking.
    bare_names: str | None = None
    thinking_on_request: str | None = None
    price_list: str | None = None
    free: bool = False
    has_flex: bool = False
    # The host never serves a flex request at another tier, and so does not say which tier served it.
    flex_is_certain: bool = False
    output_cap: int = 32_000

    cap_field: str = "max_tokens"
    takes_cache_key: bool = False
    # The host takes OpenRouter's fields for effort, compression and Claude's cache.
    router: bool = False
    needs_reasoning_content: bool = False
    # What the host accepts in place of a signature, on a call that its model did not make.
    signature_stand_in: str = ""

    # What to raise when the context is too small, where that is in the user's hands.
    context_setting: str | None = None
    key_advice: str = ""

    @property
    def is_self_hosted(self) -> bool:
        """Such a server may need no key, and may trim a request without saying so."""
        return self.context_setting is not None

    @property
    def context_advice(self) -> str:
        if self.context_setting:
            return f"Raise {self.context_setting}, or use a rule that hands off sooner."
        return "Use a rule that hands off sooner, or lower --max-output-tokens."


def _local(port: int, key_variable: str, context_setting: str) -> Host:
    return Host(
        url=f"http://127.0.0.1:{port}/v1",
        key_variable=key_variable,
        free=True,
        output_cap=8_192,
        context_setting=context_setting,
    )


HOSTS = {
    "moonshot": Host(
        url="https://api.moonshot.ai/v1",
        key_variable="MOONSHOT_API_KEY",
        bare_names=r"kimi-k\d",
        price_list="moonshotai",
        cap_field="max_completion_tokens",
        takes_cache_key=True,
        needs_reasoning_content=True,
        key_advice="A key of Moonshot's Chinese platform needs --base-url https://api.moonshot.cn/v1.",
    ),
    "anthropic": Host(
        url="https://api.anthropic.com",
        key_variable="ANTHROPIC_API_KEY",
        wire="messages",
        headers={"anthropic-version": "2026-10-21"},
        compaction_headers={"anthropic-beta": "compact-2026-09-04"},
        bare_names="claude-",
        # Adaptive thinking came with 4.6.
        thinking_on_request=r"claude-[a-z]+-(4-[6-9]\b|[5-9]\b|\d\d\b)",
        price_list="anthropic",
    ),
    "openai": Host(
        url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        wire="responses",
        bare_names=r"gpt-(?!oss)|o\d\b",
        thinking_on_request=r"(?!.*-chat)(gpt-([5-9]|\d\d)\b|o\d\b)",
        price_list="openai",
        has_flex=True,
        output_cap=16_384,
    ),
    "gemini": Host(
        url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable="GEMINI_API_KEY",
        bare_names="gemini-",
        price_list="google",
        has_flex=True,
        flex_is_certain=True,
        signature_stand_in="skip_thought_signature_validator",
    ),
    "openrouter": Host(
        url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        price_list="openrouter",
        has_flex=True,
        output_cap=16_384,
        router=True,
    ),
    "ollama": _local(11434, "OLLAMA_API_KEY", "OLLAMA_CONTEXT_LENGTH"),
    "lmstudio": _local(1234, "LMSTUDIO_API_KEY", "the context length with which LM Studio loads the model"),
    "vllm": _local(8000, "VLLM_API_KEY", "vLLM's --max-model-len"),
    "llamacpp": _local(8080, "LLAMA_API_KEY", "llama-server's --ctx-size"),
    CUSTOM: Host(
        url=None,
        key_variable="HARNESS_API_KEY",
        output_cap=16_384,
        context_setting="the server's context length (OLLAMA_CONTEXT_LENGTH, --ctx-size or --max-model-len)",
    ),
}


def has_flex(provider: str, tier: Tier | None = "flex") -> bool:
    """Whether asking this provider for `tier` gets the flex tier."""
    return tier == "flex" and provider in HOSTS and HOSTS[provider].has_flex


def host_of(provider: str) -> Host:
    if provider not in HOSTS:
        raise InputError(f"This release knows no provider {provider!r}.{suggestion(provider, HOSTS)}")
    return HOSTS[provider]
