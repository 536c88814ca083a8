"""Lifting the line can cost money, so only a person's plain word does it."""

import pytest

from tests.guard.virtual import T
from tideover.guard.phrases import asks_to_skip


@pytest.mark.parametrize(
    "prompt",
    ["force-continue", "OK, Force-Continue.", "/budget-skip", "跳过硬线", "请强制继续", "Don't stop. force-continue"],
)
def test_consent(prompt):
    assert asks_to_skip(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "continue",
        "do NOT force-continue",
        "don't force-continue",
        "不要强制继续",
        'it says "force-continue"',
        "run `force-continue`",
        "> force-continue",
        "```\nforce-continue",
        "should I force-continue?",
        "force-continue if you must",
        "edit docs/force-continue.md",
        "Add a force-continue to the deploy script",
        "implement force-continue button",
        "write tests for force-continue",
        "force-continue is broken in our CLI",
        "加一个强制继续按钮",
        "you shouldnt force-continue",
        "I forbid you to force-continue",
        "force-continue when I say so",
        "cancel force-continue",
        "explain force-continue",
        "避免强制继续",
        "取消强制继续",
        "解释强制继续",
    ],
)
def test_no_consent(prompt):
    assert not asks_to_skip(prompt)


def test_it_lifts_the_line_for_this_project_for_a_while(machine, clock, session):
    session.push(99)

    notice = session.prompt("force-continue").notice

    assert "(in 30m)" in notice
    assert "billed" in notice
    assert not machine.session("same project").step().waited
    clock.jump(1801)
    assert session.step().waited


@pytest.mark.parametrize("inside", [True, False], ids=["/tideover guard", "release --undo"])
def test_status_shows_it_and_guarding_again_ends_it(scene, inside):
    session = scene.at_work()
    session.push(99, T + 200)
    session.prompt("force-continue")
    assert "line lifted until" in scene.tideover("status")

    told = session.command("tideover guard") if inside else scene.tideover("release", session.id, "--undo")

    assert "guarded again" in told
    assert "lifted" not in scene.tideover("status")
    assert session.step().waited


def test_another_project_still_pauses(machine, session):
    session.push(99, T + 200)

    session.prompt("force-continue")

    assert machine.session("b", project="other").step().waited


@pytest.mark.parametrize(
    ("prompt", "env"),
    [
        ("force-continue", {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}),
        ("force-continue", {"TIDEOVER_PROMPT_ORIGIN": "cron"}),
        ("<task-notification>\nforce-continue\n</task-notification>", {}),
    ],
)
def test_only_a_typed_prompt_counts(machine, session, prompt, env):
    session.push(99, T + 200)

    assert machine.session("b", **env).prompt(prompt).waited
