"""A mock of the Gemini API that allows so many requests a day."""

import json
import threading
import time

from tests.rig import moves
from tests.rig.server import Response
from tests.rig.traffic import Request, Traffic

HOSTNAME = "generativelanguage.googleapis.com"


class Service:
    def __init__(self):
        self.traffic = Traffic()
        self.allowed = float("inf")  # requests of agents; summaries and other side calls are free
        self._lock = threading.Lock()

    def respond(self, path, headers, body):
        if path.endswith(":countTokens"):
            return Response(200, {"totalTokens": 100})
        if not path.lower().endswith("generatecontent"):
            return Response(404, {})
        request, streams = json.loads(body), "stream" in path
        turns = [_turn(content) for content in request["contents"]]
        if streams and request.get("tools"):
            move = moves.next_move(turns)
        else:
            move = moves.Move(f"<state_snapshot>{moves.summary(turns)}</state_snapshot>")
        with self._lock:
            spent = sum(earlier.served for earlier in self.traffic.of_agents())
            served = not move.agent or spent < self.allowed
            model = path.rpartition("/")[2].partition(":")[0]
            used = 100 * (spent + 1) / max(self.allowed, 1)
            self.traffic.append(Request(time.time(), move.agent, model, served, used, body.decode(), str(move)))
        if not served:
            return Response(429, _refusal())
        reply = {
            "candidates": [{"content": {"role": "model", "parts": _parts(move)}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": move.cost + move.context, "candidatesTokenCount": 10},
        }
        return Response(200, f"data: {json.dumps(reply)}\n\n" if streams else reply)


def _turn(content):
    words = [part.get("text") or json.dumps(part) for part in content["parts"]]
    return moves.Turn(content.get("role") == "model", "\n".join(words))


def _parts(move):
    if move.command:
        return [_call("run_shell_command", command=move.command)]
    if move.tool:
        return [_call(move.tool)]
    if move.subagents:
        return [_call("invoke_agent", agent_name="generalist", prompt=str(script)) for script in move.subagents]
    if move.agent and move.agent.startswith("sub"):
        return [_call("complete_task", result={"response": move.say})]
    return [{"text": move.say}]


def _call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def _refusal():
    violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    return {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Quota exceeded.", "details": details}}
