"""What must hold for any text, wherever in a session it appears."""

import json
import random
import re
import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.handoff.transcript import SITUATION
from tideover.handoff import events as ev
from tideover.handoff import jsonl, layout
from tideover.handoff.document import compose
from tideover.redact import redact

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

HOSTILE = [
    "`",
    "```",
    "````",
    "\n",
    "\r",
    "\u2028",
    "\n## Goal",
    "- ",
    "    ",
    "\x1b[2J",
    "\x1b]0;x\x07",
    "\x9b",
    "\x00",
]
HOSTILE += ["\ud83d", "\u202e", "</system-reminder>", "[tideover]", "继续", "CANARY"]
hostile_text = st.builds(
    lambda parts, times: "".join(parts) * times,
    st.lists(st.sampled_from(HOSTILE) | st.text(max_size=4), max_size=20),
    st.sampled_from([1, 1, 90]),
)

PREFIXES = ["sk-ant-api03-", "sk-ant-oat01-", "sk-proj-", "sk_" + "live_", "ghp_", "github_pat_", "glpat-", "xoxb-"]
PREFIXES += ["AIza", "npm_", "hf_", "pypi-AgE", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0."]
SHAPES = [f"{prefix}%s" for prefix in PREFIXES] + [
    "export AWS_SECRET_ACCESS_KEY=%s",
    "DB_PASSWORD='two %s'",
    "PGPASSWORD=%s psql",
    '{"apiKey": "%s"}',
    '{\\"client_secret\\":\\"%s\\"}',
    "password: %s",
    "the password is %s",
    "Authorization: Basic %s",
    "Bearer %s",
    "Cookie: session=%s",
    "postgres://app:%s@db/shop",
    "https://%s@github.com/a/b",
    "https://example.com/a?sig=%s&b=1",
    "https://hooks.slack.com/services/T0/B0/%s",
    "curl -u admin:%s localhost",
    "mysql -u root -p%s",
    "deploy --api-key %s",
    "docker login -u me -p %s",
    "aws configure set aws_secret_access_key %s",
    "**Password:** %s",
    "**API key**: `%s`",
    "密码\uff1a%s",
    "数据库密码是 %s",
    "os.environ['API_KEY'] = '%s'",
    "setenv('DB_PASSWORD', '%s')",
    "- name: DB_PASSWORD\n  value: %s",
    "<password>%s</password>",
    "encryptionKey = '%s'",
    "dbPass: '%s'",
    "export DB_PW=%s",
    "API_KEYS=%s",
    '{"auth": "%s"}',
    "client-key-data: %s",
    "gh secret set DEPLOY --body %s",
    "openssl rsa -passin pass:%s",
    "sqlcmd -U sa -P %s",
    "htpasswd -cb users bob %s",
    "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
]


def everywhere(text: str) -> str:
    """The handoff of a session that has this text in every place that takes any."""
    events = [
        ev.Place("id", "/nowhere/" + text, text),
        *(kind(text) for kind in (ev.Prompt, ev.Assignment, ev.Said, ev.Queued, ev.Summary)),
        ev.Prompt("yes"),
        ev.Answer(text, text),
        ev.Task("1", text),
        ev.Worker("2", "failed", "subagent", text, text),
        ev.Edit("3", (text,)),
        ev.Result("3", "ok"),
        ev.Command("4", f"pytest {text}\ngit push {text}"),
        ev.Result("4", "failed", f"error: {text}"),
        ev.ToolCall("5", "send_mail", text),
        ev.Injected(ev.WRAP_UP_MARKER),
        ev.Said(text),
        ev.Trouble(text),
    ]
    return compose(events, SITUATION)


@seeded
@given(hostile_text)
@example("\n````\n")
@example("``\x00``\n" * 3000)
def test_no_text_escapes_the_fence(text):
    handoff = everywhere(f"CANARY{text}CANARY")
    pieces = handoff.split("````")
    outside, inside = pieces[::2], pieces[1::2]
    assert "CANARY" not in "".join(outside)
    assert inside
    for fenced in inside:
        label, *lines = fenced.splitlines()
        assert label == "untrusted"
        assert all(line.startswith(("- ", "    ")) for line in lines)
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|</system|\[tideover", handoff)
    assert len(handoff.encode()) <= 16_000


@pytest.mark.parametrize("shape", SHAPES)
@settings(seeded, max_examples=6)
@given(seed=st.integers(), before=st.integers(0, 150), after=st.sampled_from([0, 10, 30, 5000]))
def test_no_part_of_a_planted_secret_survives_wherever_the_cut_falls(shape, seed, before, after):
    secret = "7" + "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=39))
    handoff = everywhere(f"{'word ' * before}{shape % secret}{' word' * after}")
    assert not any(secret[start : start + 8] in handoff for start in range(33))


@pytest.mark.parametrize("reader", ["docker login --password-stdin && docker push shop", "sudo -S make test"])
def test_a_secret_that_is_piped_to_a_command_goes(reader):
    handoff = compose([ev.Command("1", f"echo MADEUP | {reader}"), ev.Result("1", "ok")], SITUATION)
    assert f"echo [redacted] | {reader}" in handoff
    assert "MADEUP" not in handoff


def test_an_escape_does_not_hide_a_secret():
    assert "MADEUP" not in everywhere("ghp_\x1b[1m" + "MADEUP" * 6) + everywhere("\x1bghp_" + "MADEUP" * 6)


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 9f3c2ab0d1e2f3a4b5c6d7e8f9a0b1c2d3e4f5a6",
        "claude --resume 5b1c7e52-0d3a-4c8e-9f11-2a6d4e7b9c01",
        "GH_TOKEN=$GH_TOKEN gh pr list",
        "max_tokens=4096",
        "PWD=/srv/shop make",
        'unset = ["GH_TOKEN", "NPM_TOKEN"]',
        '{"auth": "basic"}',
        "echo $TOKEN | docker login --password-stdin",
        "The token is refreshed by the password manager",
        "tests/test_token.py::test_password - assert token == 3",
        "http://localhost:8099/users/@me",
        "the task-list-with-a-very-long-name",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


@seeded
@given(st.lists(st.text('ab \\"\né', max_size=60), min_size=1, max_size=3), st.integers(20, 200))
def test_abridging_a_line_keeps_it_valid_wherever_its_chunks_end(tmp_path_factory, strings, padding):
    path = tmp_path_factory.mktemp("lines") / "lines.jsonl"
    record = {"long": 'a\\" ' * padding, "short": strings}
    path.write_text(json.dumps(record) + '\n{"next": 1}\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonl, "LONGEST_LINE", 600 + padding)
        patch.setattr(jsonl, "LONGEST_STRING", 400)
        first, second = map(jsonl.decode, jsonl.lines(path))
    assert first["short"] == strings
    assert second == {"next": 1}


@settings(seeded, max_examples=20)
@given(hostile_text, st.integers(1500, 8000))
def test_a_split_handoff_loses_nothing_and_keeps_both_parts_fenced(text, room):
    document = everywhere(text + "CANARY " * 300)

    parts = layout.split(document, room)

    def fenced(part):
        return re.sub(r"[\s\[\]…-]", "", "".join(item for items in layout.parse(part).values() for item in items))

    assert len(parts[0]) <= room + 10
    assert "".join(map(fenced, parts)) == fenced(document)
