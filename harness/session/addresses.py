"""Where a run's models are reached. An address comes from this user, and never from a run."""

from msgspec.structs import replace

from harness.common import user_index
from harness.errors import InputError
from harness.models.hosts import HOSTS
from harness.models.interface import ModelSettings
from harness.models.keys import has_key
from harness.record.header import Ancestor, Header, Setup
from harness.session.options import Options

_PLAYER, _SCULPTOR = "--base-url", "--sculptor-base-url"


class Addresses:
    """None stands for the provider's own host."""

    def __init__(self, header: Header, options: Options) -> None:
        self._run_id = header.id
        self._parent = header.lineage[-1] if header.lineage else None
        self._models = _models(header.setup)
        given = {_PLAYER: options.base_url, _SCULPTOR: options.sculptor_base_url}
        self._found = {
            option: self._recall(option, model) if given[option] is None else given[option]
            for option, model in self._models.items()
        }
        self.player, self.sculptor = self._found[_PLAYER], self._found.get(_SCULPTOR)
        before = self._parent.setup if self._parent else None
        refuse_straying_keys(header.setup, self.player, self.sculptor, before)

    def remember(self) -> None:
        for option, model in self._models.items():
            if (address := self._found[option]) is not None:
                user_index.remember("address", _entry(self._run_id, option, model), address)

    def _recall(self, option: str, model: ModelSettings) -> str | None:
        # A run that began at its provider's host may have been resumed elsewhere, with another key.
        run_ids = [self._run_id, *([self._parent.id] if self._parent else [])]
        known = (user_index.recall("address", _entry(run_id, option, model)) for run_id in run_ids)
        address = next(filter(None, known), None)
        if address is None and model.own_address:
            raise InputError(
                f"{model.name} was reached at an address that a run does not store. Give {option}."
            )
        return address


def refuse_straying_keys(
    setup: Setup, player: str | None, sculptor: str | None, parent: Setup | None = None
) -> None:
    """A provider has one key variable. A gateway's key in it must not reach the provider too."""
    models, addresses = _models(setup), {_PLAYER: player, _SCULPTOR: sculptor}
    redirected = {model.provider for option, model in models.items() if addresses[option] is not None}
    redirected |= {
        model.provider for model in (_models(parent).values() if parent else ()) if model.own_address
    }
    for option, model in models.items():
        host = HOSTS.get(model.provider)
        if host and addresses[option] is None and model.provider in redirected and has_key(host):
            raise InputError(
                f"The key in {host.key_variable} goes to an address that you gave, and {model.name} would "
                f"take it to {host.url} as well. Give {option} too: that address, or this one if you mean it."
            )


def _models(setup: Setup) -> dict[str, ModelSettings]:
    return {_PLAYER: setup.model} | ({_SCULPTOR: setup.sculptor.model} if setup.sculptor else {})


def _entry(run_id: str, option: str, model: ModelSettings) -> str:
    return f"{run_id} {option} {model.provider} {model.model}"


def reader_address(header: Header, reader: ModelSettings, options: Options) -> str | None:
    """Where a model that probes a run is reached. It is held to the same rules as in a fork."""
    parent = Ancestor(id=header.id, name="", turn=0, setup=header.setup, player_seed=0)
    as_fork = replace(header, setup=replace(header.setup, model=reader, sculptor=None), lineage=(parent,))
    return Addresses(as_fork, options).player
