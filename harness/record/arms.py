"""What makes an arm, for sweeps and comparisons alike: all in a setup that can change play."""

from harness.models.interface import ModelSettings
from harness.record.header import SculptorSetup, Setup


def arm_of(setup: Setup, *, with_address: bool = True) -> dict[str, str]:
    """A sweep's manifest stores these words. A comparison ignores whether the user gave an address."""
    sculptor = _sculptor(setup.sculptor, with_address)
    return {"model": _model(setup.model, with_address), "rule": setup.fingerprint, "sculptor": sculptor}


def model_id(model: ModelSettings) -> str:
    return f"{model.provider}/{model.model}" + (f" ({model.variant})" if model.variant else "")


def _model(model: ModelSettings, with_address: bool) -> str:
    details = [
        model_id(model),
        f"effort {model.effort}" if model.effort else "",
        f"output cap {model.max_output_tokens}" if model.max_output_tokens else "",
        f"provider {model.pinned}" if model.pinned else "",
        "by --base-url" if model.own_address and with_address else "",
    ]
    return ", ".join(filter(None, details))


def _sculptor(sculptor: SculptorSetup | None, with_address: bool) -> str:
    if sculptor is None:
        return "none"
    rewinding = ", rewinding" * sculptor.rewind_game
    return f"{_model(sculptor.model, with_address)}, policy {sculptor.fingerprint}{rewinding}"
