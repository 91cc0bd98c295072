"""What stands before the messages in every request under a rule: the system prompt and the tools."""

from harness.emulator.interface import BUTTONS, Console
from harness.errors import InputError
from harness.memory.kinds import NOTEBOOKS
from harness.models.interface import Tool
from harness.prompts import JSON_TEXTS
from harness.rules import Rule
from harness.tools import Toolbox


class Preamble:
    def __init__(self, rule: Rule, console: Console) -> None:
        kind = NOTEBOOKS[rule.notebook_kind]
        needed = kind.texts | JSON_TEXTS if rule.json_mode else kind.texts
        if rule.notebook and (missing := needed.keys() - rule.notebook.texts.keys()):
            raise InputError(f"The rule lacks the text notebook.texts.{min(missing)}.")
        self.notebook = kind(rule)
        self.toolbox = Toolbox(rule, BUTTONS[console], self.notebook)
        self.tools = self.toolbox.tools
        self.schema = None
        self.tool_names = {tool.name for tool in self.toolbox.tools}
        memory = [rule.fill(rule.prompts.memory)]
        if rule.window and rule.window.passage:
            memory.append(rule.fill(rule.window.passage))
        if rule.budget:
            memory.append(rule.fill(rule.budget.passage, memory_bytes=rule.memory_bytes))
        parts = [rule.fill(rule.prompts.system, memory=" ".join(memory))]
        # A user's own system prompt may have no place for these, and the player must still be told.
        if "{memory}" not in rule.prompts.system:
            parts += memory[1:]
        if rule.goal and rule.prompts.goal_frame:
            parts.append(rule.fill(rule.prompts.goal_frame, goal=rule.goal))
        if rule.json_mode:
            parts.append(self._json_instructions(rule, rule.json_mode.instructions, console))
            self.tools = ()
            self.schema = self.toolbox.json_schema
        self.system = "\n\n".join(parts)

    def _json_instructions(self, rule: Rule, instructions: str, console: Console) -> str:
        notebook = self.notebook
        fields = {}
        if rule.notebook:
            lines = [
                notebook.say(
                    "json_field", name=tool.name, description=tool.description, arguments=_arguments_of(tool)
                )
                for tool in notebook.tools
            ]
            if rule.notebook.max_reads:
                lines.append(f"- {notebook.say('json_only_reading')}")
            fields["notebook_fields"] = "".join(f"{line}\n" for line in lines)
        return rule.fill(
            instructions,
            buttons=", ".join(BUTTONS[console]),
            press_description=rule.fill(rule.tools.press_description),
            notes_description=rule.fill(rule.tools.notes_description),
            **fields,
        )


def _arguments_of(tool: Tool) -> str:
    """A server that only enforces a schema does not show it, so the descriptions in it are spelled out."""
    return ", ".join(
        f'"{name}"' + (f" ({each['description']})" if "description" in each else "")
        for name, each in tool.arguments.items()
    )
