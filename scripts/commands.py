"""Writes docs/commands.md from the commands' own help: uv run python -m scripts.commands"""

from pathlib import Path

import click

from tideover import cli

PAGE = Path(__file__).parents[1] / "docs/commands.md"
OPENING = """# Commands

This page is generated from `--help`. SESSION is an id or a unique prefix of one; left out, it is this project's newest
session, else the newest. No command asks a question. One that has to wait says what for, on stderr, if that is a
terminal.

| Exit status | Meaning |
|---|---|
| 1 | A problem that you can fix. The message says how |
| 2 | Wrong usage |
| 70 | A bug in tideover. The message names the log |
"""


def sections(parent):
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        if command.hidden:
            continue
        context = click.Context(command, parent, name, terminal_width=100, help_option_names=[])
        yield f"\n## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
        if isinstance(command, click.Group):
            yield from sections(context)


def page():
    return OPENING + "".join(sections(click.Context(cli.tideover, info_name="tideover")))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
