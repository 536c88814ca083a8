"""One session with all that a successor needs in it, and routine work between the facts."""

from collections.abc import Callable

from tests.handoff.transcript import Transcript
from tideover.handoff import document as doc

SECRET = "sk_" + "test_MADEUP0000SECRET1111"
TASKS = ["Add Money type", "Convert invoice totals", "Write migration 0042", "Convert refunds module", "Add CHANGELOG"]
SOURCE = "\n".join(f"{line:6}\tdef helper_{line}(order): return order.lines[{line}].sku" for line in range(1, 80))
FILES = 300
FACTS = [
    (doc.SESSION, "feat/money-cents"),
    (doc.GOAL, "Do not push or open a PR. You are done when `make check` passes."),
    (doc.INSTRUCTIONS, "never touch legacy/"),
    (doc.INSTRUCTIONS, "Customer keeps it\n(in reply to the agent's: Who gets an odd cent?)"),
    (doc.INSTRUCTIONS, "yes go on\n(in reply to the agent's: The split floors both halves. I propose adding"),
    (doc.TASKS, "Convert refunds module: in progress"),
    (doc.TASKS, "Add CHANGELOG: not started"),
    (doc.FILES, "migrations/0042_cents.py"),
    (doc.CHECKS, "`pytest tests/billing -q`: failed: FAILED tests/billing/test_refunds.py::test_odd_cent"),
    (doc.UNFINISHED, "billing/export_csv.py: failed: String to replace not found"),
    (doc.UNFINISHED, "billing/refunds.py: no result"),
    (doc.LASTING, "migrate billing 0042 --database=staging`: ok"),
    (doc.LASTING, "commit 9f3c2ab only claimed"),
    (doc.CONCLUSIONS, "py-moneyed"),
]


def reading(session: Transcript) -> None:
    session.result(session.call("Read", file_path=f"{session.project}/shop/util.py"), SOURCE)


def chores(number: int) -> tuple[str, list[str], str]:
    """What the agent says, the commands that it runs and the file that it edits. No two rounds are the same."""
    search = f"grep -rn 'helper_{number}' . | sort | head -20; git status --short"
    commands = [f"cd {folder} && {search}" for folder in ("shop", "billing", "reports")]
    return f"Let me look at how helper {number} is used.", commands, f"shop/util_{number % FILES}.py"


def working(session: Transcript, number: int = 0) -> None:
    """The mix of a busy session, in which most records matter: thoughts, talk, commands, a read and an edit."""
    words, commands, file = chores(number)
    session.assistant({"type": "thinking", "thinking": "The helper is used twice. " * 20, "signature": "x" * 1500})
    session.say(words)
    for command in commands:
        session.run(command, SOURCE[:1200])
    session.result(session.call("Read", file_path=file), SOURCE, file={"content": SOURCE})
    call = session.call("Edit", file_path=file, old_string=SOURCE[:300], new_string=SOURCE[:500])
    session.result(call, "The file has been updated.", filePath=file, originalFile=SOURCE)


def tell(session: Transcript, routine: Callable[[], None]) -> None:
    """Calls `routine` four times."""
    session.user(
        "Migrate the billing package to integer cents. Keep the public /v1/invoices JSON unchanged. "
        "Do not push or open a PR. You are done when `make check` passes."
    )
    session.plan(TASKS, done=0)
    routine()
    session.edit("billing/money.py")
    session.plan(TASKS, done=1)
    session.edit("billing/invoice.py")
    session.user("No, wrong: use banker's rounding, not half-up. And never touch legacy/ - finance owns it.")
    session.plan(TASKS, done=2)
    routine()
    search = session.call("Agent", description="Find float callers")
    session.result(search, "reports/tax_summary.py would double-convert.", status="completed", agentId="a11f00d")
    session.say("I tried py-moneyed and dropped it: it cannot represent JPY without a schema change.")
    session.edit("migrations/0042_cents.py")
    session.run("python manage.py migrate billing 0042 --database=staging", "Applying billing.0042_cents... OK")
    session.run("git commit -am 'Money type'", "[feat/money-cents 9f3c2ab] Money type")
    session.plan(TASKS, done=3)
    routine()
    question = session.call("AskUserQuestion", questions=[{"question": "Who gets an odd cent?"}])
    session.result(question, 'User has answered your questions: "Who gets an odd cent?"="Customer keeps it".')
    session.run("docker compose up fakepay", backgroundTaskId="bg7k2")
    session.result(session.call("Agent", description="Audit webhooks"), status="async_launched", agentId="a22beef")
    routine()
    failure = "Exit code 1\nFAILED tests/billing/test_refunds.py::test_odd_cent - assert 499 == 500\n1 failed"
    session.run("pytest tests/billing -q", failure, error=True)
    session.say("The split floors both halves. I propose adding split_remainder() to money.py. Shall I go ahead?")
    session.user("yes go on")
    session.run(f"curl -H 'Authorization: Bearer {SECRET}' localhost:8099/refunds", '{"refunds": []}')
    session.edit("billing/export_csv.py", "String to replace not found in file.", error=True)
    session.call("Edit", file_path=f"{session.project}/billing/refunds.py")
