"""The work of every scripted model: steps that each leave a line in the project, so none is lost or doubled unseen."""

FILE = "steps.txt"


def command(agent, number):
    return f"echo {agent} {number} >> {FILE}"


def done(sandbox):
    path = sandbox.project / FILE
    return sorted(path.read_text().splitlines()) if path.exists() else []


def each_once(count, agents=("main",)):
    return sorted(f"{agent} {number}" for agent in agents for number in range(1, count + 1))


def subagents(count):
    return [f"sub{number}" for number in range(1, count + 1)]
