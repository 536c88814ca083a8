"""What must stay true of the docs."""

import re
from pathlib import Path

import pytest

from scripts import commands
from tideover.config.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_command_reference_is_current():
    assert read(commands.PAGE) == commands.page(), "run `uv run python -m scripts.commands`"


def test_every_setting_is_documented():
    rows = re.findall(r"(?m)^\| (`.*?`) \|", read(ROOT / "docs/settings.md"))
    keys = [re.findall(r"`(.*?)`", row) for row in rows]  # a row such as `a.b`, `.c` has two keys
    documented = {
        (first.rpartition(".")[0] + key if key[0] == "." else key) for first, *rest in keys for key in (first, *rest)
    }

    assert set(Settings._fields) <= {key.replace(".", "_") for key in documented}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", read(target))
        assert anchor in ["", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings)]
