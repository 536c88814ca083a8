"""A mock of the Responses API and the usage endpoint that enforces a ChatGPT plan's quota."""

import json
import time
import uuid

from tests.rig.codex import model
from tests.rig.quota import HOUR, Quota
from tests.rig.server import Response
from tests.rig.traffic import Request, Traffic

ACCOUNT = "made-up-account"
SLOTS = ("primary", "secondary")


class Service:
    def __init__(self):
        self.quota = Quota()
        self.traffic = Traffic()
        self.latency = 0.2
        self.canned = {}  # path -> the Response to give instead
        self.windows = [self.quota.five_hour, self.quota.seven_day]  # those that the plan has, slot by slot
        self.sends_readings = True
        self.second_limit = ""  # the id of an idle limit, which hides the main one from the rollout
        self.takes_up_handoffs = False  # the model runs the script that a handoff quotes, from its start

    def respond(self, path, headers, body):
        if path in self.canned:
            return self.canned[path]
        match path.rpartition("/")[2]:
            case "responses" if body:
                return self._answer(body.decode(), subscriber="chatgpt-account-id" in headers)
            case "responses":  # declines the WebSocket, so the client streams over HTTP
                return Response(426, {})
            case "models":  # the client keeps its bundled list
                return Response(200, {"models": []})
            case "usage":
                return Response(200, self._usage())
            case "check":
                routing = dict.fromkeys(("workspace_backend_origin", "account_routing_override"), "NO_CONSTRAINT")
                account = {"id": ACCOUNT, "plan_type": "plus", "structure": "personal", **routing}
                return Response(200, {"accounts": [account], "default_account_id": ACCOUNT})
        return Response(404, {})

    def _answer(self, body, subscriber):
        request = json.loads(body)
        reply, model_name = model.reply(request, self.takes_up_handoffs), request["model"]
        with self.quota.lock:
            served = self.quota.charge(reply.cost, model_name) if subscriber else True
            headers = self._headers() if subscriber and self.sends_readings else {}
            used = self.quota.five_hour.used
            self.traffic.append(Request(time.time(), reply.agent, model_name, served, used, body, _gist(reply.item)))
            if not served:
                resets_at = self.quota.full_window(model_name).resets_at
                error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets_at}
                return Response(429, {"error": error}, headers)
        time.sleep(self.latency)
        return Response(200, _stream(reply, len(request["input"])), headers)

    def _headers(self):
        rows = {
            f"x-codex-{slot}": (min(100, round(window.used, 1)), window.length // 60, window.resets_at)
            for slot, window in zip(SLOTS, self.windows, strict=False)
        }
        if self.second_limit:
            rows[f"x-{self.second_limit.replace('_', '-')}-primary"] = (1, 300, int(time.time() + 5 * HOUR))
        fields = ("used-percent", "window-minutes", "reset-at")
        return {f"{p}-{field}": str(value) for p, row in rows.items() for field, value in zip(fields, row, strict=True)}

    def _usage(self):
        with self.quota.lock:
            self.quota.advance()
            full = self.quota.full_window("") is not None
            limit = {"allowed": not full, "limit_reached": full}
            for slot, window in zip(SLOTS, self.windows, strict=False):
                limit[f"{slot}_window"] = {
                    "used_percent": min(100, int(window.used)),
                    "limit_window_seconds": window.length,
                    "reset_after_seconds": int(window.resets_at - time.time()),
                    "reset_at": window.resets_at,
                }
        credits = {"has_credits": self.quota.extra_usage, "unlimited": False, "balance": "0"}
        return {"account_id": ACCOUNT, "user_id": "user", "plan_type": "plus", "rate_limit": limit, "credits": credits}


def _gist(item):
    return item["content"][0]["text"] if "content" in item else item.get("name", item["type"])


def _stream(reply, length):
    """The conversation so far is cached, and each request adds a little to it."""
    cached = reply.cached + length * 10
    tokens_in, tokens_out = cached + 20, reply.cost // 5
    usage = {
        "input_tokens": tokens_in,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": tokens_out,
        "total_tokens": tokens_in + tokens_out,
    }
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    events = (
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": reply.item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    )
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
