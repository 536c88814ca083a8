"""Headings that `status` and `history` share."""

from typing import Any

from rich.text import Text

from tideover import hosts


def account_title(account: dict[str, Any], accounts: list[dict[str, Any]]) -> Text:
    several = sum(other["host"] == account["host"] for other in accounts) > 1
    return Text.assemble((hosts.TITLES[account["host"]], "bold"), (f"  {account['id']}" if several else "", "dim"))
