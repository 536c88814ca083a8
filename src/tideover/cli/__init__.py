"""The command line. Each command is the attribute `command` of the module that bears its name."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from tideover.errors import UserError
from tideover.paths import locate

# In the order that --help shows them.
COMMANDS = (
    "init",
    "doctor",
    "demo",
    "status",
    "history",
    "handoff",
    "resume",
    "release",
    "off",
    "on",
    "check",
    "watchdog",
    "revive",
    "cancel",
    "config",
    "uninstall",
    "version",
)

EXIT_FAULT = 70  # EX_SOFTWARE. A problem that the user can fix gives 1, and wrong usage 2.


class Commands(click.Group):
    """Imports only the command that runs, and is the one place where an exception becomes a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            from tideover import faults

            paths = locate()
            faults.log(paths, f"tideover {ctx.invoked_subcommand}")
            click.echo(f"tideover failed: {error!r}\nThis is a bug. The details are in {paths.fault_log}", err=True)
            ctx.exit(EXIT_FAULT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tideover", message="%(prog)s %(version)s")
def tideover() -> None:
    """Hold coding agents just before their usage limit, and continue after the reset."""


def main() -> None:
    # Searching the imported modules for garbage, as they load and again at exit, would take a seventh of a command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr) if sys.platform == "win32" else ():
        if isinstance(stream, io.TextIOWrapper):  # a pipe has the ANSI code page there, which lacks most letters
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        os.getcwd()
    except FileNotFoundError:  # the folder was deleted under the shell, and most commands do not need it
        os.chdir(os.sep)
    # Shell completion answers to _TIDEOVER_COMPLETE, a name that click derives from this one.
    tideover(prog_name="tideover")
