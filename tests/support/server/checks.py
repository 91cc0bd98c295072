"""What every host checks."""

import base64

from tests.support.server.view import Refusal, fingerprint, require

SAMPLING = ("temperature", "top_p", "top_k", "n", "presence_penalty", "frequency_penalty", "seed")


def known_fields(options, *allowed):
    for name in options:
        require(name not in SAMPLING, f"{name} is fixed for this model")
        require(name in ("model", "stream", *allowed), f"{name}: extra inputs are not permitted")
    require(options.get("stream") is True, "a request that may run long must stream")


def png(data):
    decoded = base64.b64decode(data, validate=True)
    require(decoded.startswith(b"\x89PNG\r\n\x1a\n"), "the image is not the PNG that it claims to be")
    return decoded


def png_from_url(url):
    heading, _, data = url.partition(",")
    require(heading == "data:image/png;base64", "images must be base64 data URLs")
    return png(data)


def text(value):
    require(isinstance(value, str) and value.strip(), "text content must not be blank")
    return value


def strict_schema(schema):
    require(schema.get("additionalProperties") is False, "additionalProperties must be false")
    require(set(schema["required"]) == set(schema["properties"]), "every property must be required")
    return schema


def conversation(messages):
    require(
        messages and (messages[0].role == "user" or messages[0].is_summary),
        "the first message must be the user's",
    )
    require(messages[-1].role != "assistant", "the last message must not be the assistant's")
    unanswered = set()
    for message in messages:
        require(message.parts or message.calls, f"a message with role {message.role} must not be empty")
        if message.role == "tool":
            require(message.call_id in unanswered, f"tool call id {message.call_id!r} is not found")
            unanswered.remove(message.call_id)
            continue
        require(not unanswered, f"tool calls without results: {sorted(unanswered)}")
        unanswered = {call.id for call in message.calls}
        require(len(unanswered) == len(message.calls), "tool call ids must be unique")
        require(all(call.id and call.name for call in message.calls), "a tool call needs an id and a name")
    require(not unanswered, f"tool calls without results: {sorted(unanswered)}")


def sign(thinking, history=""):
    return f"{fingerprint(thinking)}.{history}"


def signature(message, history=""):
    """With `history`, the signature is also bound to all that came before its message."""
    if not (message.signature or "").startswith(sign(message.thinking)):
        raise Refusal("invalid signature: the reasoning was modified")
    if history:
        require(message.signature.endswith(history), "thinking block is bound to a different conversation")
