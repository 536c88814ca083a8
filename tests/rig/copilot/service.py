"""A mock of GitHub's account and model endpoints that enforces a session, a weekly and a monthly window."""

import json
import time
import uuid
from datetime import UTC, datetime

from tests.rig import moves, quota
from tests.rig.server import Response
from tests.rig.traffic import Request, Traffic

HOSTNAME = "api.githubcopilot.com"
MODEL = "mock-model"
PROMPT_LIMIT = 128_000


class Quota(quota.Quota):
    def __init__(self):
        super().__init__()
        self.monthly = quota.Window(30 * quota.DAY, tokens_per_point=40_000)

    @property
    def windows(self):
        return [self.five_hour, self.seven_day, self.monthly]


class Service:
    def __init__(self):
        self.quota = Quota()
        self.traffic = Traffic()
        self.url = ""
        self.latency = 0.2

    def respond(self, path, headers, body):
        if path == "/chat/completions":
            return self._answer(body.decode())
        with self.quota.lock:
            self.quota.advance()
            match path:
                case "/user":
                    return Response(200, {"login": "made-up", "id": 1})
                case "/copilot_internal/user":
                    return Response(200, self._account())
                case "/models":
                    return Response(200, {"data": [_model()]}, self._headers())
        return Response(404, {"message": "Not part of the mock."})

    def _answer(self, body):
        request = json.loads(body)
        turns = [_turn(message) for message in request["messages"] if message["role"] != "system"]
        asks_for_summary = not request.get("tools") or request.get("tool_choice") == "none"
        move = moves.Move(moves.summary(turns)) if asks_for_summary else moves.next_move(turns)
        with self.quota.lock:
            served = self.quota.charge(move.cost)
            used, headers = self.quota.five_hour.used, self._headers()
            self.traffic.append(Request(time.time(), move.agent, MODEL, served, used, body, str(move)))
            if not served:
                return self._refusal()
        time.sleep(self.latency)
        reply = _completion(move, "delta" if request.get("stream") else "message")
        return Response(
            200, f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n" if request.get("stream") else reply, headers
        )

    def _refusal(self):
        window = self.quota.full_window(MODEL)
        if window is self.quota.monthly:
            return Response(402, {"error": {"code": "quota_exceeded", "message": "No quota left."}})
        code = "user_global_rate_limited" if window is self.quota.five_hour else "user_weekly_rate_limited"
        wait = {"retry-after": str(round(window.resets_at - time.time()))}
        return Response(429, {"error": {"code": code, "message": "Limit reached."}}, wait)

    def _headers(self):
        def snapshot(window, entitlement=0):
            extra = str(self.quota.extra_usage).lower()
            return f"ent={entitlement}&ov=0.0&ovPerm={extra}&rem={_left(window)}&rst={_iso(window.resets_at)}"

        return {
            "x-quota-snapshot-premium_interactions": snapshot(self.quota.monthly, 300),
            "x-usage-ratelimit-session": snapshot(self.quota.five_hour),
            "x-usage-ratelimit-weekly": snapshot(self.quota.seven_day),
        }

    def _account(self):
        month = self.quota.monthly
        premium = {
            "quota_id": "premium_interactions",
            "entitlement": 300,
            "remaining": round(3 * _left(month)),
            "percent_remaining": _left(month),
            "unlimited": False,
            "overage_permitted": self.quota.extra_usage,
            "overage_count": 0,
            "quota_reset_at": month.resets_at,
        }
        return {
            "login": "made-up",
            "copilot_plan": "individual",
            "chat_enabled": True,
            "access_type_sku": "monthly_subscriber",
            "endpoints": {"api": self.url, "telemetry": self.url},
            "quota_reset_date_utc": _iso(month.resets_at),
            "quota_snapshots": {"premium_interactions": premium},
        }


def _left(window):
    return round(max(0, 100 - window.used), 1)


def _iso(moment):
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _model():
    limits = {"max_context_window_tokens": PROMPT_LIMIT, "max_prompt_tokens": PROMPT_LIMIT, "max_output_tokens": 4096}
    supports = {"tool_calls": True, "parallel_tool_calls": True, "streaming": True}
    return {
        "id": MODEL,
        "name": "Mock",
        "vendor": "mock",
        "model_picker_enabled": True,
        "policy": {"state": "enabled"},
        "supported_endpoints": ["/chat/completions"],
        "capabilities": {"type": "chat", "family": MODEL, "limits": limits, "supports": supports},
    }


def _turn(message):
    return moves.Turn(message["role"] == "assistant", f"{message.get('content')} {message.get('tool_calls', '')}")


def _completion(move, key):
    calls = [("bash", {"command": move.command, "description": "A step"})] if move.command else []
    calls += [("task", _assignment(script)) for script in move.subagents]
    message = {"role": "assistant", "content": move.say or None}
    if calls:
        message["tool_calls"] = [_call(index, *call) for index, call in enumerate(calls)]
    output = move.cost // 10
    return {
        "id": uuid.uuid4().hex,
        "model": MODEL,
        "created": int(time.time()),
        "object": "chat.completion.chunk" if key == "delta" else "chat.completion",
        "choices": [{"index": 0, key: message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {
            "prompt_tokens": move.cost - output + move.context,
            "prompt_tokens_details": {"cached_tokens": move.context},
            "completion_tokens": output,
            "total_tokens": move.cost + move.context,
        },
    }


def _assignment(script):
    return {"name": script.name, "description": script.name, "agent_type": "general-purpose", "prompt": str(script)}


def _call(index, name, arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"index": index, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}
