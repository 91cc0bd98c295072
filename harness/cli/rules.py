from typing import Annotated

import msgspec
import typer

from harness.cli.options import Json, new_app
from harness.common.terminal import inert, results, show, show_columns, show_data, show_json
from harness.common.toml import flattened
from harness.memory.designs import IN_SECOND_EDITION, SHIPPED, numbered, shipped_rules
from harness.rules import fingerprint
from harness.sculptor.policy import EDITIONS, POLICIES, find_policy, is_policy
from harness.session.named_rules import find_rule, to_toml

app = new_app()

Name = Annotated[
    str, typer.Argument(metavar="RULE", help="A shipped rule or policy, a file of either, or a run.")
]

ABOUT = {
    "old": "the harness dictates what the notes and the handoff hold",
    "new": "a bounded blank page (the default)",
    "lean": "as new, with the notes shown once in each window",
    "tight": "as new, with 500 bytes for the notes and the handoff together",
    "no-memory": "no notes, and the conversation is wiped: the floor",
    "notes-only": "as new, and the conversation is wiped with no handoff",
    "handoff-only": "as new, with no notes",
    "append": "lines are only added, and the oldest go",
    "edit": "lines are added, changed and deleted, and none is lost by omission",
    "pages": "named pages, which the player opens",
    "recall": "as new, with a search of its own past and its earlier screenshots",
    "sliding": "as new, and the last turns stay in place of a handoff",
    "whole": "no notes, and the conversation is never cut: the ceiling",
    "action": "as new, with holds and chords, and little settling",
    "gated": "the sculptor is asked when a free signal fires (the default)",
    "conservative": "the sculptor is asked after every turn, and told to hold back",
    "targeted": "the sculptor is asked after every turn, and told to step in",
}


@app.callback(invoke_without_command=True)
def rules(context: typer.Context, as_json: Json = False) -> None:
    """List the shipped rules and sculptor policies, with their fingerprints."""
    if context.invoked_subcommand:
        return
    listed = {name: fingerprint(rule) for name, rule in shipped_rules().items()}
    if as_json:
        show_json([{"name": name, "fingerprint": value} for name, value in listed.items()])
        return
    rows = [[name, numbered(name), listed[name], ABOUT[name]] for name in SHIPPED]
    rows += [
        ["", f"{name}-1", listed[f"{name}-1"], f"{name} with the earlier button timing"]
        for name in IN_SECOND_EDITION
    ]
    show_columns(["rule", "edition", "fingerprint", ""], rows)
    show("")
    rows = [
        [name, "gated-2" * (name == "gated"), fingerprint(POLICIES[name]), ABOUT[name]] for name in POLICIES
    ]
    rows.append(["", "gated-1", fingerprint(EDITIONS["gated-1"]), "gated with the earlier, slower signal"])
    show_columns(["policy", "edition", "fingerprint", ""], rows)


@app.command("show")
def show_one(name: Name, as_json: Json = False) -> None:
    """Print a rule or a policy as TOML, which reads back to the same fingerprint."""
    if as_json:
        show_json(_find(name))
    else:
        show_data(to_toml(_find(name)))


@app.command()
def diff(first: Name, second: Name, as_json: Json = False) -> None:
    """Show the passages and values that differ."""
    before, after = (dict(flattened(msgspec.to_builtins(_find(name)))) for name in (first, second))
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    if as_json:
        show_json([{"key": key, "a": before.get(key), "b": after.get(key)} for key in keys])
        return
    if not keys:
        show("They are the same.")
    for key in keys:
        results.print(key, style="bold")
        for sign, style, name, value in (
            ("-", "red", first, before.get(key)),
            ("+", "green", second, after.get(key)),
        ):
            shown = "(not set)" if value is None else value
            results.print(inert(f"{sign} {name}: {shown}"), style=style, soft_wrap=True)
        show("")


def _find(name: str) -> msgspec.Struct:
    return find_policy(name)[1] if is_policy(name) else find_rule(name)[1]
