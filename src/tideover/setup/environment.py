"""Hooks record this interpreter's path, so it has to outlive the command that installs them."""

from pathlib import Path

from tideover.errors import UserError


def require_lasting(prefix: Path) -> None:
    # uvx and `pipx run` build inside a cache, which they tag. uv tags every environment too, so only parents count.
    if cache := next((folder for folder in prefix.parents if (folder / "CACHEDIR.TAG").exists()), None):
        raise UserError(
            f"tideover is running from a cache ({cache}), as it does under uvx or `pipx run`, and hooks that point "
            "there would stop working. Install it with `uv tool install` or `pipx install`, then run `tideover init`."
        )
