"""The HTTP side: keys, faults, and the way from a request to its script and back."""

import json
import subprocess
import sys
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec

from harness.models.hosts import HOSTS
from harness.models.interface import Usage
from tests.support.server import chat, checks, messages, meter, responses
from tests.support.server.scripts import play
from tests.support.server.view import Canned, Refusal

KEY = "sk-loopback-7Qw2Zr9Lx4Vb8Nm3"
ENV = {host.key_variable: KEY for host in HOSTS.values()} | {"HARNESS_RETRY_SCALE": "0"}

# `cut` ends the response cleanly halfway, `dropped` breaks the connection there, and `silence` stalls there.
# `no_done` leaves out only the last event. Each is billed as if the reply had come whole.
STREAM_FAULTS = ("cut", "dropped", "silence", "stream_error", "no_done")
FAULTS = ("rate_limit", "overloaded", "gateway_timeout", "no_balance", "bad_key", *STREAM_FAULTS)

_WIRES = {"/v1/chat/completions": chat, "/v1/messages": messages, "/v1/responses": responses}
_NO_BALANCE = {
    "moonshot": (429, "exceeded_current_quota_error", "Your account is suspended; please recharge it"),
    "anthropic": (400, "invalid_request_error", "Your credit balance is too low to access the API"),
    "openai": (429, "insufficient_quota", "You exceeded your current quota"),
    "gemini": (429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted"),
}
_OVERFLOW = {
    "moonshot": ("invalid_request_error", "Your request exceeded model token limit: {}"),
    "anthropic": ("invalid_request_error", "prompt is too long: more than {} tokens"),
    "openai": ("context_length_exceeded", "Your input exceeds the context window of this model"),
    "gemini": ("INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed ({})"),
    "openrouter": ("", "This endpoint's maximum context length is {} tokens"),
    "local": ("exceed_context_size_error", "request exceeds the available context size ({} tokens)"),
}


def base_url(url, model):
    """What --base-url is for `model` on the server at `url`."""
    return url if model.startswith(("claude-", "anthropic/")) else f"{url}/v1"


class Server:
    """`requests` counts all that came, `usage` sums what was billed, and `refusals` says what was refused.

    `bill` has the usage of each request that reached the model. `piece` is the number of characters in a
    delta. A request that gets a fault is answered by `fault_script`, and not by `script`.
    """

    env = ENV

    def __init__(
        self,
        script=play,
        *,
        faults=(),
        delay=0,
        keep=False,
        context=None,
        trims=False,
        piece=24,
        fault_script=play,
    ):
        self.script, self.faults, self.delay = script, iter(faults), delay
        self.requests = self.connections = 0
        self.usage = Usage()
        self.bodies, self.prompts, self.refusals, self.bill = [], [], [], []
        self._fault_script = fault_script
        self._keep, self._context, self._trims, self._piece = keep, context, trims, piece
        self._meter = meter.Meter()
        self._lock = threading.Lock()
        self._crash = None
        self.closing = threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self._crash:
            raise self._crash

    def base_url(self, model):
        return base_url(self.url, model)

    def options(self, model):
        return ["--model", model, "--base-url", self.base_url(model)]

    def respond(self, path, headers, body):
        """The response, and the fault, if any, with which it is to end."""
        with self._lock:
            self.requests += 1
            fault = next(self.faults, None)
            if self._keep:
                self.bodies.append(body)
        if isinstance(fault, Canned):
            return fault, None
        wire, host = _WIRES.get(path.partition("?")[0]), "local"
        try:
            if wire is None:
                raise Refusal(f"there is no {path}", 404, "not_found_error")
            options, raw_messages = _split(body, wire)
            host = wire.host_of(options["model"])
            _check_headers(host, headers, fault)
            if fault and fault not in STREAM_FAULTS:
                return _error_for(fault, wire, host), None
            prompt = self._fit(_parse(wire, options, raw_messages))
            if "compaction" in options or prompt.messages[0].is_summary:
                checks.require(
                    "compact-2026-09-04" in headers.get("anthropic-beta", ""), "compaction is a beta"
                )
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return (wire or chat).error(host, refusal.status, refusal.code, str(refusal)), None
        if fault:
            events = self._stream(wire, prompt, self._fault_script(prompt))
            ending = [wire.stream_error(host)] if fault == "stream_error" else []
            return Canned(events[: -1 if fault == "no_done" else len(events) // 2] + ending), fault
        if self._keep:
            self.prompts.append(prompt)
        answer = self.script(prompt)
        self.closing.wait(self.delay)
        return answer if isinstance(answer, Canned) else Canned(self._stream(wire, prompt, answer)), None

    def _fit(self, prompt):
        while self._context and meter.input_tokens(prompt) > self._context:
            if not self._trims or len(prompt.messages) == 1:
                code, message = _OVERFLOW[prompt.host]
                raise Refusal(message.format(self._context), code=code)
            prompt = replace(prompt, messages=prompt.messages[1:])
        return prompt

    def _stream(self, wire, prompt, answer):
        output = answer.output_tokens or meter.reply_tokens(answer.thinking, answer.text, answer.calls)
        calls = [
            call if call.id is not None else replace(call, id=meter.call_id(prompt, number, output))
            for number, call in enumerate(answer.calls)
        ]
        with self._lock:
            usage = self._meter.measure(prompt, output)
            self.bill.append(usage)
            self.usage += usage
        return wire.stream(prompt, replace(answer, calls=calls), usage, self._piece)

    def crashed(self, error):
        """A failing script or assertion fails the test when the server closes."""
        self._crash = self._crash or error
        traceback.print_exception(error)
        return Canned({"error": {"message": f"the script raised {error!r}"}}, 400), None


def _split(body, wire):
    try:
        fields = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
        raw_messages = msgspec.json.decode(fields.pop(wire.MESSAGES), type=list[msgspec.Raw])
        return {name: msgspec.json.decode(raw) for name, raw in fields.items()}, map(bytes, raw_messages)
    except (ValueError, KeyError) as error:
        raise Refusal(f"the body is not a request: {error!r}") from None


def _parse(wire, options, raw_messages):
    try:
        prompt = wire.parse(options, raw_messages)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal(f"the request is malformed: {error!r}") from None
    checks.conversation(prompt.messages)
    return prompt


def _check_headers(host, headers, fault):
    key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
    if fault == "bad_key" or (key != KEY and (key or host != "local")):
        if host == "gemini":
            raise Refusal(f"API key not valid: {key}")
        raise Refusal(f"Incorrect key provided: {key}", 401, "authentication_error")
    checks.require(headers.get("content-type") == "application/json", "the body must be JSON")
    checks.require(host != "anthropic" or "anthropic-version" in headers, "anthropic-version is required")


def _error_for(fault, wire, host):
    match fault:
        case "rate_limit":
            code = "rate_limit_reached_error" if host == "moonshot" else "rate_limit_error"
            return replace(wire.error(host, 429, code, "Too many requests"), headers={"retry-after": "2"})
        case "overloaded":
            return wire.error(host, 529 if host == "anthropic" else 503, "overloaded_error", "Overloaded")
        case "gateway_timeout":
            return Canned("<html><h1>504 Gateway Time-out</h1></html>", 504, {"content-type": "text/html"})
        case "no_balance":
            return wire.error(host, *_NO_BALANCE.get(host, (402, "", "Insufficient credits")))
    raise ValueError(f"{fault!r} is not one of {FAULTS}")


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


class _Http(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        self.server.owner.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, *_):
        pass

    def do_POST(self):
        server, length = self.server.owner, int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) < length or server.closing.is_set():
            self.close_connection = True
            return
        try:
            response, fault = server.respond(self.path, self.headers, body)
        except Exception as error:
            response, fault = server.crashed(error)

        data, kind = response.body, "application/json"
        if isinstance(data, list):
            data, kind = "".join(map(_event, data)), "text/event-stream"
        data = json.dumps(data) if isinstance(data, dict) else data
        data = data.encode() if isinstance(data, str) else data
        self.send_response_only(response.status)
        for name, value in (
            {"content-type": kind, "transfer-encoding": "chunked"} | response.headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        if data:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if fault not in ("dropped", "silence"):
            self.wfile.write(b"0\r\n\r\n")
            return
        self.close_connection = True
        self.wfile.flush()
        if fault == "silence":
            server.closing.wait()


@contextmanager
def own_process(*arguments):
    """The URL of a server whose CPU time is not this process's. `arguments` are those of its command."""
    command = [sys.executable, "-m", "tests.support.server", *map(str, arguments)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()
