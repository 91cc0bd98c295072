"""mem0 as the memory: harness --model kimi-k3 --rom clerk --notebook examples/mem0_store.py

mem0 extracts facts with a `harness.model`, so those calls are in the run's cost. It embeds them on a server
of your own, which is free: by default Ollama's, after `ollama pull nomic-embed-text`.
"""

import json
import os

import harness

os.environ.setdefault("MEM0_TELEMETRY", "False")  # mem0 reads this when it is imported.

from mem0 import Memory

CHEAPER = harness.model(os.getenv("CHEAP_MODEL", "claude-haiku-4-5"), base_url=os.getenv("CHEAP_BASE_URL"))
EMBEDDER = os.getenv("EMBEDDER_BASE_URL", "http://127.0.0.1:11434/v1")
CONFIG = {
    "llm": {"provider": "openai", "config": {"api_key": "unused"}},
    "embedder": {
        "provider": "openai",
        "config": {"model": "nomic-embed-text", "openai_base_url": EMBEDDER, "api_key": "none"},
    },
    "vector_store": {"provider": "qdrant", "config": {"path": ":memory:", "embedding_model_dims": 768}},
    "history_db_path": ":memory:",
}
PLAYER = {"user_id": "player"}
WORDS = {"type": "object", "properties": {"words": {"type": "string"}}, "required": ["words"]}


class Extractor:
    """It stands in for mem0's own client, whose calls the run could not count."""

    def generate_response(self, messages, **_):
        system, question = (message["content"] for message in messages)
        asked = harness.UserMessage((question,))
        return CHEAPER(harness.Request(system=system, tools=(), messages=(asked,))).text


class Mem0(harness.Notebook):
    prompt = "Say aloud whatever you will need. Facts are drawn from your words, and search_past finds them."
    tools = (harness.Tool("search_past", "Find stored facts. Call it alone to see them first.", WORDS),)

    def __init__(self):
        self.memory = Memory.from_config(CONFIG)
        self.memory.llm = Extractor()
        self.said, self.facts = [], []

    def observe(self, page, turn):
        self.said.append(turn.text)
        return ""  # A fork may bring a page, which would take the store's room.

    def call(self, page, tool, arguments):
        if not (words := str(arguments.get("words") or "").strip()):
            raise harness.Refuse("Give some words.")
        found = self.memory.search(words, filters=PLAYER, top_k=8)["results"]
        return page, "\n".join(each["memory"] for each in found) or "Nothing is stored about that."

    def compact(self, page, request):
        """Each `add` sends a long prompt, so there is one for a window. No handoff is kept."""
        if said := "\n".join(self.said).strip():
            self.facts += [each["memory"] for each in self.memory.add(said, **PLAYER)["results"]]
        return ""

    def save(self):
        """The newest facts that fit. Their vectors follow from them, and are made again by `load`."""
        while len(state := json.dumps(self.facts, ensure_ascii=False).encode()) > (self.memory_bytes or 1e9):
            del self.facts[0]
        return state

    def load(self, state):
        self.facts = json.loads(state)
        if self.facts:
            self.memory.add([{"role": "user", "content": each} for each in self.facts], infer=False, **PLAYER)
