import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import harness as package
from harness import rules
from harness.errors import InputError
from harness.memory.conversation import Conversation
from harness.memory.editions import BY_NAME, SHIPPED, rules_called
from harness.models.catalog import resolve_model
from harness.models.connect import encode
from harness.models.interface import Reply, ToolCall
from harness.prompts import JSON_MODE, NEW
from harness.record.run import digest
from harness.rules import fingerprint
from harness.sculptor.policy import EDITIONS, POLICIES, find_policy
from harness.session.named_rules import find_rule, to_toml
from tests.support.command import harness, report

# A released rule never changes. If one of these fails, ship the change as a new rule.
PINNED_RULES = {
    "old": ("da6db07dc63d13cf", "4bf4730bd0cc4aa072e9c961396fb724"),
    "old-2": ("5bfbbfaa889f29ec", "4bf4730bd0cc4aa072e9c961396fb724"),
    "new": ("83f778725d5f4b86", "fea4ccb808ae3feeabf74400c1a816d2"),
    "new-2": ("e9833696c92c5cb5", "fea4ccb808ae3feeabf74400c1a816d2"),
    "lean": ("37ed2ab5cdd4bfd1", "39a41d1a004ef7190a6665277913db42"),
    "lean-2": ("48997c5e6aeeadbf", "39a41d1a004ef7190a6665277913db42"),
    "evidence": ("13d0225418c91c4e", "2833e7cf1d9b0fa1ba06bf6a02161335"),
    "tight": ("10de54c816f0e4b5", "bbc0bc054e1442cd95a54e5f82045e67"),
    "tight-1": ("ff4c58b255419ce9", "bbc0bc054e1442cd95a54e5f82045e67"),
    "no-memory": ("00cb621d10ced670", "08975d3c0b7c579a31a9068f609f076d"),
    "notes-only": ("25883f52e3ef91cb", "4df9d97aed723842c6cf5f1d766af368"),
    "handoff-only": ("4f61ceb5dfb4b615", "73b6e8e5693bd55eecd15bf7182f97e4"),
    "handoff-only-1": ("3b0c0c0bd3020108", "73b6e8e5693bd55eecd15bf7182f97e4"),
    "append": ("9252a073fd033701", "5bbca65144075922918ff90cd7dbfac8"),
    "append-1": ("dd1d4ad227de0c1e", "5bbca65144075922918ff90cd7dbfac8"),
    "edit": ("52e4d1ef213a1157", "f8b00ac998d22ed9d71da49fb2c04952"),
    "edit-1": ("3df804c2db591400", "f8b00ac998d22ed9d71da49fb2c04952"),
    "pages": ("41449a1aff62ec7e", "fcd78ffa3a331eca4b99df02c6a700f9"),
    "pages-1": ("ceec70b98b322dda", "fcd78ffa3a331eca4b99df02c6a700f9"),
    "recall": ("8ecc05b90d15f998", "159d4f4e00ffaadd7fc5917e70c63842"),
    "recall-1": ("449328d8ba2169f1", "159d4f4e00ffaadd7fc5917e70c63842"),
    "sliding": ("9dc3468e0c5ec8b2", "dd157977692e377f141189d37ff5b157"),
    "masked": ("633a6325c5dbb334", "54a971df587190a1166c6a712a966c4d"),
    "compacted": ("a6f8654b82fccc93", "a20b25a37897df01b2172ca88540ccd1"),
    "whole": ("b6c78bf540fab63d", "73b6e8e5693bd55eecd15bf7182f97e4"),
    "action": ("c5a05d30ac2328f3", "b7a64badd408675c1a6d4587fb43c5a0"),
    "action-1": ("9b7cde4e56d50716", "b7a64badd408675c1a6d4587fb43c5a0"),
}
PINNED_POLICIES = {
    "gated": "c192bc9227f22a2e",
    "gated-1": "a6df722e2c8a573f",
    "gated-2": "c192bc9227f22a2e",
    "conservative": "f08eda6002d1071a",
    "targeted": "9077053a430d3b15",
}
PINNED_JSON_MODE = "83378edddfc23da8"

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def requests_of(rule):
    """A digest of a fixed conversation with notes, mistakes and a handoff, in each wire format."""

    def reply(*calls, text=""):
        made = tuple(ToolCall(name, name, json.dumps(arguments)) for name, arguments in calls)
        return Reply(text=text, calls=made, raw=msgspec.Raw(b'[{"type":"text","text":"as it came"}]'))

    press = ("press_button", {"buttons": ["a"]})
    exchanges = [
        ("player", reply(("update_notes", {"notes": "页"}), press)),
        ("player", reply(("press_button", {"buttons": ["x"]}))),
        ("player", reply(("update_notes", {"notes": "x" * 8001}), press)),
        ("player", reply()),
        ("player", reply(press)),
        ("handoff", reply(press)),
        ("handoff", reply(text="So far.")),
        ("player", reply(press)),
    ]
    models = [
        resolve_model(name) for name in ("moonshot/kimi-k3", "anthropic/claude-fable-5-2", "openai/gpt-5.6")
    ]
    context, bodies = Conversation(rule, "gba", str.encode), []
    for question, answer in exchanges:
        bodies += [encode(model, context.request(question, "frame")) for model in models]
        heard = context.hear(question, "frame", answer)
        if heard.notes:
            context.write_notes(heard.notes)
        if heard.handoff:
            context.hand_off(heard.handoff)
    return digest(b"".join(bodies))


def test_an_older_run_may_have_played_a_file_with_the_name_of_a_later_rule():
    assert [rules_called("evidence", run_format) for run_format in (2, 3)] == [[], [BY_NAME["evidence"]]]


def test_shipped_rules_and_policies_are_frozen():
    found = {
        name: (fingerprint(BY_NAME[name]), requests_of(BY_NAME[name])) for name in SHIPPED | PINNED_RULES
    }
    assert found == PINNED_RULES
    assert {name: fingerprint(policy) for name, policy in EDITIONS.items()} == PINNED_POLICIES
    assert fingerprint(JSON_MODE) == PINNED_JSON_MODE
    listed = {row["name"]: row["fingerprint"] for row in report("rules")}
    assert listed == {name: fingerprint(rule) for name, rule in BY_NAME.items()}
    assert [listed[f"{name}-1"] for name in ("old", "new", "lean")] == [
        "30240b2f9c702e76",
        "5ad1f7640acebfeb",
        "03f17353d9d9b489",
    ]


def test_old_and_new_differ_in_three_passages_and_lean_in_one_setting():
    passages = [row["key"] for row in report("rules", "diff", "old", "new")]
    assert passages == ["prompts.memory", "prompts.handoff", "tools.notes_description"]
    assert [row["key"] for row in report("rules", "diff", "new", "lean")] == ["notes_shown"]
    assert "4. Your next objective." in harness("rules", "diff", "old", "new").stdout


@pytest.mark.parametrize("name", [*SHIPPED, *POLICIES])
def test_what_is_shown_reads_back_also_as_windows_saves_it(name):
    shipped, find = (SHIPPED, find_rule) if name in SHIPPED else (POLICIES, find_policy)
    text = harness("rules", "show", name).stdout
    for data in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig")):
        Path("shown.toml").write_bytes(data)
        assert find("shown.toml")[1] == shipped[name]


@in_one_folder
@given(st.text().filter(str.strip))
def test_any_prompt_survives_toml(text):
    rule = replace(NEW, prompts=replace(NEW.prompts, system=text + "."))
    Path("any.toml").write_bytes(to_toml(rule).encode())
    assert fingerprint(find_rule("any.toml")[1]) == fingerprint(rule)


@in_one_folder
@given(st.data())
def test_a_mangled_file_is_a_rule_or_a_clear_error(data):
    text = to_toml(NEW).encode()
    at = data.draw(st.integers(0, len(text)))
    splice = data.draw(
        st.binary(max_size=4) | st.sampled_from([b"\nextends = 1\n", b"[[tools]]", b"9" * 5000])
    )
    Path("mangled.toml").write_bytes(text[:at] + splice + text[at + data.draw(st.integers(0, 30)) :])
    try:
        assert isinstance(find_rule("mangled.toml")[1], rules.Rule)
    except InputError as error:
        assert "mangled.toml" in str(error)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('extends = "new"\nhandoff_evry = 5', "Did you mean 'handoff_every'"),
        ('extends = "new"\n[prompts]\nhandof = "x"', "Did you mean 'handoff'"),
        ('extends = "new"\nscale = 3', "belongs under [controls]"),
        ('extends = "new"\n[controls]\nreasks = 3', "belongs at the top"),
        ('extend = "new"', "Did you mean 'extends'"),
        ('extends = "nwe"', "Did you mean 'new'"),
        ('extends = "new"\nhandoff_every = 0', "handoff_every"),
        ('extends = "new"\n[controls]\nscale = 500', "controls.scale"),
        ('extends = "new"\n[prompts]\nnotes_frame = "{note}"', "must hold {notes}"),
        ("handoff_every = 5", "extends"),
        ("handoff_every = ", "not valid TOML"),
    ],
)
def test_a_wrong_file_is_named(text, named):
    Path("wrong.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as error:
        find_rule("wrong.toml")
    assert named in str(error.value)


def test_a_rule_can_carry_another_harnesss_tool_names_and_literal_braces():
    text = 'extends = "old"\n[tools]\npress_name = "press_buttons"\n'
    text += '[prompts]\nsystem = "Use {press_tool} {\\"a\\"} {x}"'
    Path("old.toml").write_text(text, encoding="utf-8")
    name, rule = find_rule("old.toml")
    request = Conversation(rule, "gb", str.encode).request("player", "")
    assert (request.system, request.tools[0].name) == ('Use press_buttons {"a"} {x}', "press_buttons")
    assert name == "old.toml"


def test_a_runs_rule_is_used_even_after_the_shipped_one_has_moved_on(monkeypatch):
    first = package.play("random", turns=1, out="first")
    monkeypatch.setitem(BY_NAME, "new", replace(NEW, handoff_every=7))
    assert package.play("random", rule="first", turns=1).header.setup.rule == first.header.setup.rule == NEW
