"""Handoffs from the rollouts that the real client writes."""

import json

from tests.rig.claude.script import Script
from tests.rig.codex.model import CALLS


def test_patches_and_commands_inside_cells(codex, guard):
    cells = [
        r"await tools.apply_patch('*** Begin Patch\n*** Add File: fence.txt\n+white\n*** End Patch')",
        r"await tools.apply_patch('*** Begin Patch\n*** Update File: gate.txt\n@@\n-a\n+b\n*** End Patch')",
        "await tools.exec_command({cmd: ['make', 'test'].join(' ')})",
    ]
    assert codex.headless(f"{Script()} {CALLS}{json.dumps([['exec', cell] for cell in cells])}").wait() == 0

    handoff = guard.run("handoff").partition("\n## Goal")[2].partition("\n## ")[2]

    assert "fence.txt: verified" in handoff
    assert "gate.txt: failed" in handoff
    assert "`make test`: failed" in handoff


def test_a_compaction_saves_a_handoff(codex, guard):
    compact_early = ("--config", "model_auto_compact_token_limit=40000")

    codex.headless(f"Paint the fence. {Script(steps=3, context=50_000)}", *compact_early)

    handoff = guard.wait_for_handoff().read_text()
    assert "before the context was compacted" in handoff
    assert "Paint the fence." in handoff
