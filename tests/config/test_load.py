import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tideover import config
from tideover.config.keys import PARSERS, field
from tideover.config.settings import Settings


@pytest.fixture
def load(tmp_path):
    """Loads from a folder inside a project, with the given texts in the user's and the project's files."""
    cwd = tmp_path / "project" / "src"
    cwd.mkdir(parents=True)

    def load(user=None, project=None, budget_guard=None, **env):
        texts = {"config.toml": user, "project/.tideover.toml": project, "project/.budget-guard.conf": budget_guard}
        for name, text in texts.items():
            if text is not None:
                (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return config.load(str(tmp_path / "config.toml"), str(cwd), env)

    return load


def test_every_setting_has_a_key_that_accepts_its_default():
    defaults = {key: getattr(Settings(), field(key)) for key in PARSERS}
    assert [field(key) for key in PARSERS] == list(Settings._fields)
    for key, default in defaults.items():
        assert PARSERS[key](list(default) if isinstance(default, tuple) else default) == default


def test_the_environment_beats_the_project_which_beats_the_user(load):
    user = "priority = 'low'\nskip.minutes = 5\nthresholds.five_hour.pause = 95"
    project = "priority = 'high'\nthresholds.five_hour.pause = 90"
    assert load(user, project, TIDEOVER_THRESHOLDS_FIVE_HOUR_PAUSE="99", TIDEOVER_NOTIFY_URLS="a://b c://d") == (
        Settings(priority="high", skip_minutes=5, thresholds_five_hour_pause=99, notify_urls=("a://b", "c://d")),
        (),
    )


@pytest.mark.parametrize(
    "project",
    [
        "thresholds.five_hour.pause = 95",
        "extra_usage = 'allow'",
        "resume.skip_permissions = true",
        "notify.urls = 'a:'",
    ],
)
def test_a_project_cannot_loosen_the_guard(load, project):
    loaded = load("thresholds.five_hour.pause = 90", project)
    assert loaded.settings == Settings(thresholds_five_hour_pause=90)
    assert ".tideover.toml" in loaded.problems[0]


def test_a_host_may_be_named_in_any_letter_case(load):
    assert load("relay.to = ' Codex '").settings.relay_to == "codex"
    assert load(TIDEOVER_RELAY_TO="CODEX").settings.relay_to == "codex"


def test_ci_stops_unless_told_to_hold(load):
    assert load(CI="false").settings.resume_enabled
    assert not load(CI="true").settings.resume_enabled
    assert load("resume.enabled = true", CI="true").settings.resume_enabled


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff[thresholds.five_hour]\r\npause = 90\r\nwarn = [70, 85]\r\n",
        '  [ thresholds.five_hour ]  \n\tpause="90"  \n warn = ["85%", " 70 "]',
        '[thresholds.five_hour]\npause = "90 %"\nwarn = "70, 85"',
    ],
)
def test_settings_as_people_save_them(load, text):
    assert load(text) == (Settings(thresholds_five_hour_pause=90, thresholds_five_hour_warn=(70, 85)), ())


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("pause = 90,", "line 3 is not valid TOML"),
        ("pause = null", "line 3 is not valid TOML"),
        ("warn = [80, 90", "line 3 is not valid TOML"),
        ("```", "line 3 is not valid TOML"),
        ("pause = 'high'", "must be a percentage"),
        ("pause = true", "must be a percentage"),
        ("pause = nan", "must be a percentage"),
        ("pause = 0.9", "must be a percentage"),
        ("pause = 101", "must be a percentage"),
        ("paws = 90", "'thresholds.five_hour.paws' is not a setting"),
        ("[thresholds.seven_day\npause = 5", "line 3 is not valid TOML"),
    ],
)
def test_case_42_a_bad_value_is_named_and_the_rest_applies(load, line, complaint):
    loaded = load(f"priority = 'low'\n[thresholds.five_hour]\n{line}\n[skip]\nminutes = 5\n")
    assert loaded.settings == Settings(priority="low", skip_minutes=5)
    [problem] = loaded.problems
    assert "config.toml" in problem and complaint in problem


def test_case_42_a_valid_value_is_used_as_given(load):
    assert load("thresholds.five_hour.pause = '50'") == (Settings(thresholds_five_hour_pause=50), ())
    assert load(BUDGET_HARD="90") == (Settings(thresholds_five_hour_pause=90, thresholds_seven_day_pause=90), ())


def test_a_key_given_twice_is_named(load):
    loaded = load("priority = 'low'\npriority = 'high'\n")
    assert loaded.settings.priority == "high"
    assert "line 2" in loaded.problems[0]


def test_a_misspelt_variable_is_named(load):
    [problem] = load(TIDEOVER_RESUME_ENABLE="no", TIDEOVER_STATE_DIR="elsewhere").problems
    assert "TIDEOVER_RESUME_ENABLE is not a setting" in problem


@pytest.mark.parametrize(
    "content",
    ["priority = 'low'".encode("utf-16"), b"#" * 70_000, b"a = " + b"[" * 9000, b"skip.minutes = " + b"9" * 9000],
    ids=["utf-16", "huge", "deep", "long number"],
)
def test_an_unusable_file_leaves_the_defaults(load, content):
    loaded = load(project=content)
    assert loaded.settings == Settings()
    assert ".tideover.toml is ignored" in loaded.problems[0]


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*PARSERS, " = ", "\n", "[", "]", "{", "}", '"', "100", "inf", "1979-05-27", ","])))
def test_no_project_file_raises_a_line_or_an_exception(load, pieces):
    loaded = load(project="".join(pieces)).settings
    assert max(loaded.thresholds_five_hour_pause, loaded.thresholds_seven_day_pause) <= 98


def test_other_guards_variables_keep_their_meaning(load):
    loaded = load(BUDGET_SOFT="85", BUDGET_SKIP_TTL="600", BUDGET_CACHE_TTL="45", CLAUDE_USAGE_HANDOFF_PCT="88")
    expected = Settings(
        thresholds_five_hour_warn=(80, 85),
        thresholds_seven_day_warn=(80, 85),
        thresholds_five_hour_pause=88,
        thresholds_seven_day_pause=88,
        thresholds_context_handoff=88,
        skip_minutes=10,
    )
    assert loaded == (expected, ())


def test_a_committed_budget_guard_file_has_a_projects_limits(load):
    loaded = load(budget_guard='# ours\r\nexport BUDGET_WARN_ONCE="70" # early\r\nBUDGET_HARD=99\r\n')
    assert loaded.settings == Settings(thresholds_five_hour_warn=(70, 90), thresholds_seven_day_warn=(70, 90))
    [problem] = loaded.problems
    assert "BUDGET_HARD is above your pause line of 98" in problem


def test_without_a_file_nothing_dear_is_imported(tmp_path):
    script = (
        "import sys; before = set(sys.modules); from tideover import config;"
        "config.load('none', '.', {}); print(*set(sys.modules) - before)"
    )
    imported = subprocess.check_output([sys.executable, "-I", "-c", script], cwd=tmp_path, text=True).split()
    assert not {"tomllib", "pathlib", "dataclasses", "click"} & set(imported)


def test_a_key_is_the_same_in_any_letter_case(load):
    loaded = load("Priority = 'Low'\n[Thresholds.Five_Hour]\nPAUSE = 90")
    assert loaded == (Settings(priority="low", thresholds_five_hour_pause=90), ())
