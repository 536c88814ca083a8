"""The parsers of other programs' output, on damaged input. Clients change their formats without notice."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.handoff import WRITERS
from tests.handoff import story, writers
from tests.handoff.transcript import SITUATION
from tideover import hosts
from tideover.handoff.document import LARGEST_SIZE, compose
from tideover.hosts.limit_messages import wall
from tideover.quota.readings import DAY

ROUNDS = 40
JUNK = [None, True, -1, 1e308, 10**30, "", "\ud83d", "x" * 3000, [], [None], [[]], {}, {"type": []}]
WORDS = ["resets", "try again", "in", "at", "Feb", "31st,", "3,", "9999", "0", "25:61", "12", "am", "pm", "Mon", "days"]
WORDS += ["(UTC)", "(Asia/Tokyo)", "(a/b)", "(Etc/)", "|", "9" * 400, "d", "spend limit", "\0", "٣"]


def damage(value, chance):
    if chance.random() < 0.04:
        return chance.choice(JUNK)
    if isinstance(value, dict):
        return {key: damage(item, chance) for key, item in value.items() if chance.random() > 0.02}
    return [damage(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("host", hosts.TITLES)
def test_a_damaged_transcript_gives_a_handoff_and_does_not_blind_the_guard(host, tmp_path):
    path = tmp_path / "session.jsonl"
    session, plot = WRITERS[host](path), writers if host in writers.WRITERS else story
    plot.tell(session, lambda: plot.working(session))
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

    for seed in range(ROUNDS):
        chance = random.Random(seed)
        lines = [json.dumps(damage(record, chance), separators=(",", ":")) for record in records]
        torn = [line[: chance.randrange(999)] if chance.random() < 0.03 else line for line in lines]
        path.write_text("\n".join([*torn, ""]))

        handoff = compose(hosts.reader_of(host).read(str(path)), SITUATION)
        progress = hosts.wire_of(host).progress(str(path), 0)

        assert 0 < len(handoff.encode()) <= LARGEST_SIZE
        assert all(0 <= response.tokens.units < 1e9 for response in progress.responses if response.is_sound())


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=8), st.sampled_from([" ", ""]))
def test_any_limit_message_gives_a_reset_that_is_near_or_unknown(words, gap):
    now = 1_800_000_000

    found = wall(f"You've hit your limit · resets {gap.join(words)}", now)

    assert found.resets_at == 0 or now - 60 < found.resets_at < now + 400 * DAY
