"""Where a run's models are reached. An address comes from this user, and never from a run."""

from dataclasses import replace
from typing import Any

from harness.common import user_index
from harness.errors import InputError
from harness.models.hosts import HOSTS
from harness.models.interface import ModelSettings
from harness.models.keys import has_key
from harness.record.header import Setup
from harness.session.options import Options, flag_of


def models_of(setup: Setup, options: Options) -> list[tuple[str, ModelSettings, str | None]]:
    """Each between the option that holds its address, and that address."""
    pairs = zip(("base_url", "sculptor_base_url"), setup.models, strict=False)
    return [(option, model, getattr(options, option)) for option, model in pairs]


def with_addresses(options: Options, setup: Setup, run_ids: list[str], parent: Setup | None) -> Options:
    """An address that is not given is the one at which the first of these runs reached the model."""
    recalled: dict[str, Any] = {}
    for option, model, address in models_of(setup, options):
        if address is not None:
            continue
        # A run that began at its provider's host may have been resumed elsewhere, with another key.
        known = (user_index.recall("address", _entry(run_id, option, model)) for run_id in run_ids)
        recalled[option] = next(filter(None, known), None)
        if model.own_address and not recalled[option]:
            raise InputError(
                f"{model.name} was reached at an address that a run does not store. Give {flag_of(option)}."
            )
    options = replace(options, **recalled)
    refuse_straying_keys(options, setup, parent)
    return options


def remember_addresses(options: Options, setup: Setup, run_id: str) -> None:
    for option, model, address in models_of(setup, options):
        if address is not None:
            user_index.remember("address", _entry(run_id, option, model), address)


def refuse_straying_keys(options: Options, setup: Setup, parent: Setup | None) -> None:
    """A provider has one key variable. A gateway's key in it must not reach the provider too."""
    models = models_of(setup, options)
    redirected = {model.provider for _, model, address in models if address is not None}
    if parent:
        redirected |= {model.provider for model in parent.models if model.own_address}
    for option, model, address in models:
        host = HOSTS.get(model.provider)
        if host and address is None and model.provider in redirected and has_key(host):
            raise InputError(
                f"The key in {host.key_variable} goes to an address that you gave, and {model.name} would "
                f"take it to {host.url} as well. "
                f"Give {flag_of(option)} too: that address, or this one if you mean it."
            )


def _entry(run_id: str, option: str, model: ModelSettings) -> str:
    return f"{run_id} {flag_of(option)} {model.provider} {model.model}"
