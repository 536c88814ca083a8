"""What a shell command means to a successor: a check, an act that must not be repeated, or neither."""

import re
from collections.abc import Iterator

from tideover.handoff.text import clean, one_line, plain

_HEREDOC = re.compile(r"<<-?\s?[\"']?(\w+)[\"']?(.*+)(?:\n.*+)*?(?:\n[ \t]*\1\b|\Z)")
_STEP = re.compile(r"""(?:"(?:[^"\\]++|\\.)*+"|'[^']*+'|\\.|[<>]&?|[^;&|<>\n"'\\]++)++""", re.DOTALL)
_PLUMBING = re.compile(r"^\s*(?:do|then|else) | \d?>&\d| [\d&]?> ?/dev/null")
_WRAPPERS = re.compile(
    r"(?:[({\s]+|\w+=\S*\s+|(?:sudo|time|env|npx|bunx|timeout \S+|(?:uv|poetry) run"
    r"|(?:bundle|pnpm) exec) +|(?:\S*/)?python[\d.]* (?:-m )?|[\w.~-]*/)*"
)
_CHECK = re.compile(
    r"(?:pytest|unittest|tox|nox|mypy|pyright|ruff|jest|vitest|tsc|eslint|rspec|phpunit|ctest|shellcheck"
    r"|(?:cargo|go|dotnet|swift|mix|deno|bun|mvnw?|gradlew?|bazel|just|make|rake|npm|pnpm|yarn|manage\.py)\b"
    r"(?: \S+){0,2}? (?:test|nextest|check|clippy|lint|vet|build|verify|typecheck|fmt)|node --test)\b"
)
_TEST_SCRIPT = re.compile(r"(?:(?:ba)?sh )?[\w./-]*/(?:run[_-])?(?:tests?|check|lint)(?:\.sh)?(?!\S)")
_LASTING = re.compile(
    r"git (?:-[Cc] \S+ )*(?:push|commit|merge|rebase|cherry-pick|revert|reset --hard|tag -[am]"
    r"|stash (?:pop|drop))(?!\S)"
    r"|(?:gh|glab) (?:\w+ (?:create|merge|comment|close|ready|review|delete|rerun)|workflow run)\b"
    r"|(?:npm|pnpm|yarn|cargo|uv|poetry|twine|gem|docker) (?:publish|upload|push)\b"
    r"|(?:terraform|tofu|pulumi|kubectl|helm) (?:\S+ ){0,4}?(?:apply|destroy|up|create|delete|install|upgrade)\b"
    r"|(?:aws|gcloud|az) (?:\S+ ){1,4}?(?:create|delete|put|send|terminate|rm|sync)\b"
    r"|(?:curl|gh api) (?s:.*)(?:\b(?:X?POST|X?PUT|X?PATCH|X?DELETE)\b|(?<= )(?:-d|--data[\w-]*) )"
    r"|(?:psql|mysql|sqlite3) .*\b(?i:insert into|update \w+ set|delete from|drop|alter|truncate)\b"
    r"|alembic (?:up|down)grade|rm -\w*r\w* +(?!/tmp/)|sendmail "
    r"|(?!(?:grep|rg|cat|ls|echo|find|git|gh|sed|cd|head|tail|mkdir|wc|for|which|test|chmod)\b|#)"
    r"(?:[^\s\"']+ ){0,3}?(?:db:)?(?:migrate|deploy)(?:\.sh|:\w+)?(?!\S)"
)
# Every lasting command has one of these words, and looking for them is far quicker than taking it apart.
_LASTING_WORDS = frozenset(
    b"push commit merge rebase cherry revert reset tag stash create comment close ready review delete rerun workflow"
    b" publish upload terraform tofu pulumi kubectl helm aws gcloud az curl api psql mysql sqlite"
    b" alembic rm sendmail migrate deploy".split()
)
_ONLY_LETTERS = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256))
_AT_ONCE = 16
_REHEARSAL = re.compile(r" --(?:dry-run|help|check|plan|abort)\b")
_FAILURE = re.compile(
    r"^[ \t]*(?:FAIL(?:ED)?\b|--- FAIL|ERROR\b|not ok\b|E   |[✗✕●] |(?:error|fatal)(?:\[\w+\])?:|npm (?:ERR!|error)"
    r"|[\w.]*(?:Error|Exception): |test \S+ \.\.\. FAILED|\S+ (?:- )?error\b[: ]|make.{0,5}: \*\*\*"
    r"|.{0,120}(?:\b[1-9]\d* (?:failed|failing|errors?)\b|panicked at)).*",
    re.MULTILINE,
)
_COMPLAINT = re.compile(r"(?im)^.{0,200}(?:error|fail|not found|no such|denied|cannot|timed out|refused|blocked).*")
_NEW_COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] ", re.MULTILINE)
_GIVES_A_MESSAGE = re.compile(
    r"\bgit (?:-[Cc] \S+ )*commit\b[^;&|]*(?:(?:F|--file)[ =]?(?:-|/dev/stdin)(?!\S)|\$\(cat\b)"
)
_NEW_LINK = re.compile(r"^https://[\w./-]+/(?:issues|pull|merge_requests)/\d+$", re.MULTILINE)


def checks_in(command: str) -> list[str]:
    """The steps of the command that test, lint or build."""
    return [step for step, bare in _steps(command) if _CHECK.match(bare) or _TEST_SCRIPT.match(step)]


def lasting_in(command: str) -> list[str]:
    """The steps of the command that would do harm, or do the same thing twice, if run again."""
    if not _may_last(command):
        return []
    return [step for step, bare in _steps(command) if _LASTING.match(bare) and not _REHEARSAL.search(bare)]


def lasting_among(commands: list[str]) -> Iterator[int]:
    """The places of the commands that have a lasting step, last first. Several at once are ruled out more quickly."""
    for start in reversed(range(0, len(commands), _AT_ONCE)):
        group = commands[start : start + _AT_ONCE]
        if _may_last(" ".join(group)):
            yield from (start + place for place in reversed(range(len(group))) if lasting_in(group[place]))


def failures_in(output: str) -> list[str]:
    """The lines in which a test runner or compiler names what failed."""
    if not _FAILURE.search(plain(output).strip()):  # which spares the slower redaction
        return []
    return list(dict.fromkeys(line.strip() for line in _FAILURE.findall(clean(output))))


def why_it_failed(output: str) -> str:
    """The few lines of a failed call's output that say so. No other output ever reaches a handoff."""
    text = clean(output)
    lines = failures_in(text) or _COMPLAINT.findall(text) or text.splitlines()[:1]
    if len(text) < 200 and lines and lines[-1].endswith(":"):
        lines = [text]
    shown = [one_line(line, 200) for line in lines[:4]]
    return " | ".join(shown) + (f" | and {len(lines) - 4} more" if len(lines) > 4 else "")


def commit_in(output: str) -> str:
    match = _NEW_COMMIT.search(output)
    return match[1] if match else ""


def commit_subjects_in(command: str) -> list[str]:
    """Of the commits whose messages are in here-documents, which their steps leave out."""
    subjects = []
    for document in _HEREDOC.finditer(command):
        before = command[command.rfind("\n", 0, document.start()) + 1 : document.start()]
        lines = document[0].partition("\n")[2].split("\n")
        subject = next(filter(None, map(str.strip, lines)), document[1])
        if subject != document[1] and _GIVES_A_MESSAGE.search(before[-300:] + document[2][:300]):
            subjects.append(subject)
    return subjects


def links_in(output: str) -> list[str]:
    """The issues and pull requests that a command says it made."""
    return _NEW_LINK.findall(output)


def _may_last(command: str) -> bool:
    return not _LASTING_WORDS.isdisjoint(command.encode(errors="replace").translate(_ONLY_LETTERS).split())


def _steps(command: str) -> list[tuple[str, str]]:
    """Each simple command: as written, and from the program's own name on."""
    steps = (_PLUMBING.sub("", step).strip() for step in _STEP.findall(_HEREDOC.sub(r"\2", command)))
    return [(step, _WRAPPERS.sub("", step, count=1)) for step in steps if step]
