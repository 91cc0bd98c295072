import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import harness
from harness.record.events import Call
from tests.examples.helpers import EXAMPLES, needs, python
from tests.support.records import events
from tests.support.server import Answer, Server

pytestmark = needs("mem0")


class Embedder(BaseHTTPRequestHandler):
    """Texts that begin with the same word get the same vector."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        assert self.headers["authorization"] == "Bearer none"
        places = [zlib.crc32(text.split()[0].encode()) % 768 for text in asked["input"]]
        data = [
            {"index": n, "embedding": [float(at == place) for at in range(768)]}
            for n, place in enumerate(places)
        ]
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def embedder(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Embedder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("EMBEDDER_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield
        server.shutdown()


def extract(prompt):
    """Each of scribe's lines is a fact."""
    new = prompt.messages[0].text.partition("## New Messages")[2].partition("##")[0]
    lines = re.findall(r"^(?:user: )?(\*?[A-Z][a-z]+ \S.*)$", new, re.MULTILINE)
    return Answer(json.dumps({"memory": [{"text": line} for line in dict.fromkeys(lines)]}))


def test_mem0_keeps_facts_through_a_resume_and_its_calls_are_paid_for(embedder, monkeypatch):
    own = ["--notebook", EXAMPLES / "mem0_store.py"]
    with Server(extract) as server:
        monkeypatch.setenv("CHEAP_BASE_URL", server.url)
        game = ["--model", "scribe", "--rom", "clerk", "--set", "memory_bytes=1500"]
        python("-m", "harness", *game, *own, "--turns", 30, "--out", "run")
        python("-m", "harness", "resume", "run", *own, "--turns", 45)
    run = harness.open_run("run")
    side = [call for call in events(run, Call) if call.role == "side"]
    assert (len(side), server.requests, server.refusals) == (2, 2, [])
    assert run.totals.own.cost_usd == sum(call.reply.cost_usd for call in side) > 0
    facts = {each["text"] for each in json.loads(side[0].reply.text)["memory"]}
    answers = [each.text for each in run.request_at(45).messages if isinstance(each, harness.ToolResult)]
    answers += [each.text for each in run.request_at(40).messages if isinstance(each, harness.ToolResult)]
    assert facts & {line for answer in answers for line in answer.splitlines()}
    assert 0 < harness.compare(run).runs[0].stored_bytes <= 1500
    assert harness.replay(run)
