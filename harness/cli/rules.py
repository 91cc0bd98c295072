from typing import Annotated

import msgspec
import typer

from harness.cli.options import Json, new_app
from harness.common.terminal import inert, results, show, show_columns, show_data, show_json
from harness.common.toml import flattened
from harness.memory.editions import BY_NAME, EDITIONS
from harness.rules import fingerprint
from harness.sculptor.policy import find_policy, is_policy
from harness.session.named_rules import find_rule, to_toml

app = new_app()

Name = Annotated[
    str, typer.Argument(metavar="RULE", help="A shipped rule or policy, a file of either, or a run.")
]

# Each with its name, its edition, and what it does.
_POLICIES = [
    ("gated", "gated-2", "the sculptor is asked when a free signal fires (the default)"),
    ("conservative", "", "the sculptor is asked after every turn, and told to hold back"),
    ("targeted", "", "the sculptor is asked after every turn, and told to step in"),
    ("", "gated-1", "gated with the earlier, slower signal"),
]


@app.callback(invoke_without_command=True)
def rules(context: typer.Context, as_json: Json = False) -> None:
    """List the shipped rules and sculptor policies, with their fingerprints."""
    if context.invoked_subcommand:
        return
    if as_json:
        show_json([{"name": name, "fingerprint": fingerprint(rule)} for name, rule in BY_NAME.items()])
        return
    latest = [(name, each[0]) for name, each in EDITIONS.items()]
    earlier = [("", edition) for each in EDITIONS.values() for edition in each[1:]]
    rows = [[name, each.name, fingerprint(each.rule), each.about] for name, each in latest + earlier]
    show_columns(["rule", "edition", "fingerprint", ""], rows)
    show("")
    rows = [[name, edition, fingerprint(_find(name or edition)), about] for name, edition, about in _POLICIES]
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
        for sign, style, name, table in (("-", "red", first, before), ("+", "green", second, after)):
            value = table.get(key)
            shown = "(not set)" if value is None else value
            results.print(inert(f"{sign} {name}: {shown}"), style=style, soft_wrap=True)
        show("")


def _find(name: str) -> msgspec.Struct:
    return find_policy(name)[1] if is_policy(name) else find_rule(name)[1]
