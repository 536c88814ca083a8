"""A mock of the Messages API and the usage endpoint that enforces a subscription's quota."""

import json
import time
import uuid

from tests.rig.claude import limits, model
from tests.rig.quota import Quota
from tests.rig.server import Response
from tests.rig.traffic import Request, Traffic

HOSTNAME = "api.anthropic.com"


class Service:
    def __init__(self):
        self.quota = Quota()
        self.traffic = Traffic()
        self.latency = 0.2
        self.canned = {}  # path -> the Response to give instead

    def respond(self, path, headers, body):
        if path in self.canned:
            return self.canned[path]
        match path:
            case "/v1/messages":
                return self._answer(body.decode(), subscriber="x-api-key" not in headers)
            case "/v1/messages/count_tokens":
                return Response(200, {"input_tokens": len(body) // 4})
            case "/api/oauth/usage":
                with self.quota.lock:
                    self.quota.advance()
                    return Response(200, limits.usage(self.quota))
        return Response(404, _error("not_found_error", "Not part of the mock."))

    def _answer(self, body, subscriber):
        request = json.loads(body)
        reply, model_name = model.reply(request), request["model"]
        with self.quota.lock:
            served = self.quota.charge(reply.cost, model_name) if subscriber else True
            headers = limits.headers(self.quota, model_name, served) if subscriber else {}
            used = self.quota.five_hour.used
            self.traffic.append(Request(time.time(), reply.agent, model_name, served, used, body, _gist(reply)))
        headers["request-id"] = f"req_{uuid.uuid4().hex[:24]}"
        if not served:
            return Response(429, _error("rate_limit_error", "Usage limit reached."), headers)
        time.sleep(self.latency)
        message = _message(reply, model_name)
        return Response(200, _stream(message) if request.get("stream") else message, headers)


def _gist(reply):
    return " ".join(block.get("text") or block["name"] for block in reply.content)


def _error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def _message(reply, model_name):
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model_name,
        "content": reply.content,
        "stop_reason": "tool_use" if reply.content[-1]["type"] == "tool_use" else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.cost - reply.cost // 10,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": reply.cached,
            "output_tokens": reply.cost // 10,
        },
    }


def _stream(message):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(message))


def _events(message):
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    closing = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": closing, "usage": message["usage"]}
    yield {"type": "message_stop"}
