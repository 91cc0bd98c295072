"""From the name that a user types to the settings that a run records. It needs no key and no network."""

import hashlib
import re

from harness.common import user_index
from harness.common.files import suggestion
from harness.errors import InputError
from harness.models.hosts import BUILTIN, CUSTOM, HOSTS, Host
from harness.models.interface import ModelSettings, Prices
from harness.models.players import BUILTIN_NAMES
from harness.models.prices import FREE, listed_models, listed_prices, parse_prices

MAX_OUTPUT_TOKENS = 1_000_000
_ALIASES = {"llama.cpp": "llamacpp", "llama-cpp": "llamacpp", "lm-studio": "lmstudio"}
_ANTHROPIC_WRITE_PREMIUM = 1.25
_PATH = re.compile(r"~?[/\\]|[A-Za-z]:[/\\]")
_SHORTENED = re.compile(r"…/.*@[0-9a-f]{8}", re.DOTALL)


def resolve_model(
    name: str,
    own_address: bool = False,
    effort: str | None = None,
    max_output_tokens: int | None = None,
    prices: str | None = None,
) -> ModelSettings:
    name = name.strip()
    if not name or not name.isprintable():
        raise InputError(f"{name!r} is not a model's name.")
    if name in BUILTIN_NAMES:
        # A sweep gives every model the same options, so those that mean nothing here are left out.
        return ModelSettings(name=name, provider=BUILTIN, model=name, prices=FREE)
    if name == "human":
        raise InputError("A person plays one run at a time, with `harness --model human`, and no other part.")
    if max_output_tokens is not None and not 1 <= max_output_tokens <= MAX_OUTPUT_TOKENS:
        raise InputError(f"--max-output-tokens must be from 1 to {MAX_OUTPUT_TOKENS:,}.")

    provider, model = _split(name, own_address)
    host = HOSTS[provider]
    if _PATH.match(model):
        prefix = name.removesuffix(model)
        model = _shortened(model)
        name = prefix + model
    if effort is not None and not re.fullmatch(r"[a-z0-9_-]{1,40}", effort := effort.lower()):
        raise InputError(f"--effort is one word that the host knows, such as low or high; not {effort!r}.")
    found = _prices(host, model, prices)
    if found is None and model == name and not own_address:
        raise InputError(
            f"There is no listed model {name!r}.{suggestion(name, _known_names())} "
            f"If it is a new one, name it {provider}/{name} or give --prices."
        )
    return ModelSettings(
        name=name,
        provider=provider,
        model=model,
        effort=effort,
        max_output_tokens=max_output_tokens or host.output_cap,
        prices=found,
        own_address=own_address,
        ask_for_thinking=_matches(host.thinking_on_request, model),
    )


def is_name_of(settings: ModelSettings) -> bool:
    """Whether the name that reports show leads to the model that was asked."""
    prefix, _, rest = settings.name.partition("/")
    provider = _ALIASES.get(prefix.lower(), prefix.lower())
    return settings.name == settings.model or (provider, rest) == (settings.provider, settings.model)


def _split(name: str, own_address: bool) -> tuple[str, str]:
    """The provider, and the model as that provider knows it."""
    prefix, slash, rest = name.partition("/")
    provider = _ALIASES.get(prefix.lower(), prefix.lower())
    if provider in HOSTS and (slash or not own_address):
        if not rest:
            raise InputError(f"{name!r} names no model. Write {provider}/MODEL.")
        if provider == CUSTOM and not own_address:
            raise InputError(f"{name} needs --base-url.")
        return provider, rest
    for provider, host in HOSTS.items():
        if _matches(host.bare_names, name):
            return provider, name
    if own_address:
        return CUSTOM, name
    choices = [f"{provider}/{rest}" for provider in HOSTS] if slash else _known_names()
    raise InputError(
        f"There is no model {name!r}.{suggestion(name, choices)} Give PROVIDER/MODEL, with one of "
        f"{', '.join(provider for provider in HOSTS if provider != CUSTOM)}, or any name with --base-url."
    )


def _shortened(path: str) -> str:
    """A local server may name a model by its path, which a run must not hold. The user's index keeps it.

    The last part comes with a hash, since two folders may each hold a `checkpoint-500`.
    """
    last = re.split(r"[/\\]", path.rstrip("/\\"))[-1]
    name = f"…/{last}@{hashlib.sha256(path.encode()).hexdigest()[:8]}"
    user_index.remember("models", name, path)
    return name


def full_name(model: str) -> str:
    """The name that the server knows."""
    if not _SHORTENED.fullmatch(model):
        return model
    if (path := user_index.recall("models", model)) is None:
        raise InputError(
            f"{model} stands for a path that a run does not store, and your index does not hold it. "
            "Fork the run, and give the model's full name with --model."
        )
    return path


def _prices(host: Host, model: str, given: str | None) -> Prices | None:
    if given is not None:
        return parse_prices(given, _ANTHROPIC_WRITE_PREMIUM if host.wire == "messages" else 1)
    if host.free:
        return FREE
    return listed_prices(host.price_list, model) if host.price_list else None


def _known_names() -> list[str]:
    names = list(BUILTIN_NAMES)
    for host in HOSTS.values():
        names += [name for name in listed_models(host.price_list) if _matches(host.bare_names, name)]
    return names


def _matches(pattern: str | None, name: str) -> bool:
    return pattern is not None and re.match(pattern, name) is not None
