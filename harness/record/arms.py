"""What makes an arm, for sweeps and comparisons alike: all that can change play, but for the start."""

import msgspec

from harness.models.interface import ModelSettings
from harness.record.header import Header, SculptorSetup
from harness.record.run import digest

Conditions = dict[str, str]

MEMORY = "memory at the fork"
NOT_A_FORK = "not a fork"


def conditions(header: Header) -> Conditions:
    """In the words that reports show. Only its log can tell what became of a fork's memory."""
    setup, model, rom, core = header.setup, header.setup.model, header.rom, header.core
    return {
        "model": model.name,
        "model id": model_id(model),
        "rule": setup.rule_name,
        "rule fingerprint": setup.fingerprint or f"unknown ({setup.rule_name})",
        "effort": model.effort or "default",
        "output cap": str(model.max_output_tokens or "none"),
        "provider": model.pinned or "default",
        "assistance": _assistance(setup.sculptor),
        MEMORY: "inherited" if header.lineage else NOT_A_FORK,
        "ROM": f"{rom.name} ({rom.sha256[:8] or 'no hash'})",
        "core": " ".join([core.name, core.version, (core.sha256 or "")[:8]]).strip() if core else "unknown",
        "milestones": _milestones(header),
        "source": _source(header),
    }


def arm_key(header: Header) -> Conditions:
    """The conditions without the names that a user gave. Runs with equal keys are of one arm."""
    key = conditions(header) | {"ROM": header.rom.sha256[:16] or header.rom.name}
    del key["model"], key["rule"]
    if sculptor := header.setup.sculptor:
        model = sculptor.model
        settings = f"effort {model.effort}, output cap {model.max_output_tokens}, provider {model.pinned}"
        rewinding = ", rewinding" if sculptor.rewind_game else ""
        key["assistance"] = (
            f"sculptor {model_id(model)}, {settings}, policy {sculptor.fingerprint}{rewinding}"
        )
    return key


def model_id(model: ModelSettings) -> str:
    return f"{model.provider}/{model.model}" + (f" ({model.variant})" if model.variant else "")


def short_hash(value: object, digits: int = 6) -> str:
    return digest(msgspec.json.encode(value))[:digits]


def _assistance(sculptor: SculptorSetup | None) -> str:
    if sculptor is None:
        return "none"
    details = [
        f"sculptor {sculptor.model.name}",
        f"{sculptor.policy_name} ({sculptor.fingerprint[:6]})",
        f"effort {sculptor.model.effort}" if sculptor.model.effort else "",
        "rewinding" if sculptor.rewind_game else "",
    ]
    return " ".join(filter(None, details))


def _milestones(header: Header) -> str:
    if not (table := header.milestones):
        return "none"
    scoring = [table.get("valid", []), table.get("milestone", []), *table.get("number", [])]
    return f"{table.get('name')} ({short_hash(scoring)})"


def _source(header: Header) -> str:
    model = header.setup.model
    if header.imported:
        return "imported"
    if model.external:
        return "external, one window at a time" if model.one_window else "external"
    return "played"
