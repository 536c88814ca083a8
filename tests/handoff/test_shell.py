import pytest

from tideover.handoff import shell


@pytest.mark.parametrize(
    "step",
    [
        "git -C app push origin main",
        "git commit -m 'a; b'",
        "gh pr create --fill",
        "gh workflow run ci.yml",
        "gh api -XPOST repos/a/b/issues",
        "npm publish",
        "terraform -chdir=infra apply",
        "aws s3 rm s3://bucket/key",
        "curl -X POST localhost/refunds",
        "psql -c 'DELETE FROM users'",
        "DB=prod uv run alembic upgrade head",
        "bin/rails db:migrate",
        "./scripts/deploy.sh staging",
        "sudo rm -rf build",
    ],
)
def test_a_lasting_step_is_found_among_others(step):
    assert shell.lasting_in(f"cd app && {step} 2>&1 | tail -3") == [step]


@pytest.mark.parametrize(
    "command",
    [
        "git log --grep push",
        "git merge-base main HEAD",
        "echo 'then; git push'",
        "grep -r migrate .",
        "npm publish --dry-run",
        "curl localhost/refunds",
        "cat > notes <<'EOF'\ngit push\nEOF",
    ],
)
def test_talk_of_an_act_is_not_the_act(command):
    assert shell.lasting_in(command) == []


@pytest.mark.parametrize("step", ["uv run pytest -q", "python -m unittest", "npm run test", "scripts/test --quick"])
def test_a_check_is_found_behind_its_runner(step):
    assert shell.checks_in(f"test -f x && grep pytest README; {step} | tail") == [step]


@pytest.mark.parametrize(
    ("command", "subjects"),
    [
        ("git add -A && git commit -qF- <<EOF && git push\n\nAdd it\n\nWhy.\nEOF", ["Add it"]),
        ("git commit -m \"$(cat <<'EOF'\nAdd it\nEOF\n)\"", ["Add it"]),
        ("cat <<EOF | git commit --file=-\nAdd it\nEOF", ["Add it"]),
        ("git commit -F - <<EOF\nEOF", []),
        ("git commit -m 'Add it'; cat > notes <<EOF\nNot a subject\nEOF", []),
    ],
)
def test_a_commits_subject_is_found_in_a_here_document(command, subjects):
    assert shell.commit_subjects_in(command) == subjects
