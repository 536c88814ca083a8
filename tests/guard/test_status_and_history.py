"""What `status` and `history` make of a day's work."""

import json

import pytest
from click.testing import CliRunner

from tests.guard.test_hold import sign_in
from tests.guard.virtual import T
from tideover import cli
from tideover.quota.readings import HOUR


def plot(scene, columns=80):
    scene.monkeypatch.setenv("COLUMNS", str(columns))
    return scene.tideover("history").splitlines()


def test_the_burn_rate_divides_among_projects_and_sessions(scene, machine, clock):
    scene.configure("projection.enabled = false")  # so that nobody has to queue
    sessions = [machine.session(name, project) for name, project in zip("abc", ["api", "api", "[web]"], strict=True)]
    for step in range(12):
        clock.jump(60)
        sessions[step % 3].work(10 + step)

    status = json.loads(scene.tideover("status", "--json"))

    [account] = status["accounts"]
    assert account["windows"][0]["points_per_hour"] == pytest.approx(60, abs=1)
    assert [project["points_per_hour"] for project in account["projects"]] == pytest.approx([40, 20], abs=1)
    assert [session["points_per_hour"] for session in status["sessions"]] == pytest.approx([20] * 3, abs=1)
    assert "% an hour in [web]" in scene.tideover("status")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_watching_through_a_pipe_prints_each_second_until_ctrl_c(scene, clock, form):
    def interrupt():
        raise KeyboardInterrupt

    scene.at_work()
    clock.at(clock.now + 2.5, interrupt)

    result = CliRunner().invoke(cli.tideover, ["status", "--watch", *form])

    assert (result.exit_code, result.output.count("5-hour")) == (0, 3)


@pytest.mark.parametrize("used_again", [False, True])
def test_the_plot_falls_at_a_reset_that_nobody_saw(scene, clock, used_again):
    session = scene.at_work()
    session.work(90)
    clock.jump(4 * HOUR)
    if used_again:
        session.work(1, resets_at=T + 9 * HOUR)

    [row] = [line for line in plot(scene) if line.startswith("  80%")]

    assert row.count("█") == pytest.approx(74 / 4, abs=1)


@pytest.mark.parametrize("columns", [30, 80])
def test_a_pause_is_marked_where_it_was_at_any_width(scene, clock, columns):
    session = scene.at_work()
    clock.jump(HOUR / 2)
    session.work(98, resets_at=T + HOUR)

    title, *_, axis, times, _, heading, project = plot(scene, columns)[:11]

    assert (title, heading) == ("Claude Code: 5-hour window", "Spend by project")
    assert len(axis) == len(times) == columns
    assert axis.strip().index("P") == pytest.approx((columns - 6) / 2, abs=1)
    assert project.split()[0] == "project"


def test_two_accounts_are_told_apart(scene, home):
    for account in ("first", "second"):
        sign_in(home, account)
        scene.at_work(account)

    titles = [line for line in plot(scene) if "window" in line]

    assert ["first" in titles[0], "second" in titles[1]] == [True, True]
