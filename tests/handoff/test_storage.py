import os
from pathlib import Path

import pytest

from tests.handoff import story
from tests.handoff.transcript import SESSION, SITUATION, Transcript
from tideover.handoff import storage
from tideover.hosts.claude import reader


@pytest.fixture
def save(session, tmp_path):
    def save(copy_to="", **changes):
        situation = SITUATION._replace(session=SESSION, **changes)
        return Path(storage.save(str(tmp_path / "kept"), "claude", situation, reader.read(str(session.path)), copy_to))

    story.tell(session, lambda: None)
    return save


def test_a_session_has_one_private_handoff_outside_its_project(save, session, project):
    first = save()
    session.user("Use tabs")
    assert save() == first == Path(storage.path(str(first.parent), "claude", SESSION))
    assert "Use tabs" in first.read_text()
    assert list(first.parent.iterdir()) == [first]
    assert list(project.iterdir()) == []
    assert os.name == "nt" or first.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_transcript_leaves_the_handoff_as_it_was(save, session, damage):
    before = save().read_bytes()
    damage(session.path)
    assert save().read_bytes() == before


def test_a_transcript_that_lost_its_beginning_adds_to_the_handoff(save, session):
    save()
    session = Transcript(session.path, session.project)
    session.user("Use tabs")
    for _ in range(3):
        text = save(reason="paused again").read_text()
        for fact in ("integer cents", "never touch legacy/", "Use tabs", "py-moneyed", "paused again"):
            assert text.count(fact) == 1
        for _ in range(10):
            story.working(session)


@pytest.mark.parametrize(("copy_to", "copy"), [("a/b.md", "a/b.md"), ("docs/", f"docs/claude-{SESSION}.md")])
def test_a_copy_goes_into_the_project_on_request(save, project, copy_to, copy):
    assert save(copy_to).read_bytes() == (project / copy).read_bytes()


def test_a_link_does_not_lead_the_copy_out_of_the_project(save, project, home):
    (project / "docs").symlink_to(home)
    assert save("docs/").exists()
    assert list(home.iterdir()) == []


def test_a_session_id_does_not_lead_out_of_the_folder():
    assert Path(storage.path("kept", "claude", "../../x")).parent == Path("kept")
