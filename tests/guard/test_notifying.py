"""Each happening is told once."""

from tests.guard.virtual import T
from tideover.guard import announcing
from tideover.notify import desktop
from tideover.quota.readings import DAY, HOUR


def test_a_pause_is_told_once_however_its_reset_time_jitters(scene):
    session = scene.at_work()
    scene.clock.at(T + 60, lambda: session.push(99, resets_at=T + HOUR + 2))
    scene.clock.at(T + 120, lambda: session.fire("PostToolUse", agent_id="helper"))

    session.work(99)
    session.fire("SubagentStop", agent_id="helper")
    session.fire("Stop")

    assert [len(scene.told(kind)) for kind in ("pause", "resume", "finished")] == [1, 1, 1]
    assert not any("Paint" in str(job) for job in scene.machine.started("notify"))


def test_an_early_reset_and_a_stop_are_told(scene):
    session = scene.at_work()
    scene.clock.at(T + 600, lambda: session.push(1, resets_at=T + 5 * HOUR))
    session.work(99)
    session.work(99, window="seven_day", resets_at=T + 3 * DAY)

    assert "5-hour limit" in "".join(scene.told("early reset"))
    assert "weekly limit" in "".join(scene.told("stop"))


def test_nothing_is_told_from_the_self_tests_sandbox(scene):
    assert scene.at_work(TIDEOVER_SANDBOX="1").work(99).waited > HOUR / 2
    assert not scene.machine.started("notify")


def test_sessions_of_one_project_that_pause_together_are_told_of_once(scene, monkeypatch):
    shown = []
    monkeypatch.setattr(desktop, "show", lambda title, body: shown.append(title))
    first, second = scene.at_work("a"), scene.at_work("b")

    def deliver():
        for session, _, *news in scene.machine.started("notify"):
            announcing.notify(scene.machine.paths, scene.record({"a": first, "b": second}[session]), *news)

    scene.clock.at(T + 10, second.step)
    scene.clock.at(T + 20, deliver)
    first.work(99)

    assert len(scene.told("pause")) == 2
    assert shown.count("project: paused") == 1
