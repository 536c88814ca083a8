"""Secrets below their name, and passwords of several words. «These marks» enclose what must go."""

import re

import pytest

from tideover.handoff.text import clean
from tideover.redact import MASK, redact

BELOW = [
    "db:\n  password:\n    «hunter2»\n  host: db",
    "db:\n  password:\n    «correct horse\n    battery staple»\n  host: db",
    "db:\n  password: «# rotate it\n    hunter two»\n  host: db",
    "db:\n  password: «# was hunter two»\n  host: db",
    "token: «# for CI\n  madeup»",
    "db:\n  password: «>-\n    correct horse\n\n    battery»\n  host: db",
    "- token: «|\n    madeup»\n  name: ci",
    "api_keys:\n  «- madeup\n  - madeup2»\nport: 80",
    '{\n  "client_secret":\n    «"made up"»,\n  "port": 80\n}',
    '{\n  "api_keys": «[\n    "madeup",\n    "madeup2"\n  ]»,\n  "port": 80\n}',
    'SECRET_KEY = «(\n    "madeup"\n    "madeup2"\n)»\nDEBUG = 1',
    'const apiKey =\n  «"madeup"»;',
    "Password:\n«hunter2»\nWelcome back",
    "Password: \n«hunter two»\n$ ls",
    "Enter passphrase for key '/keys/id':\n«hunter two»",
    "Password for 'https://bob@example.org':\n«hunter2»",
    "Enter passphrase (empty for no passphrase):\n«hunter2»",
    "Here is the API key:\n\n```\n«madeup»\n```\nNow deploy.",
    "The password is:\n«hunter2»",
    "<password>«\n  hunter2\n»</password>",
    "deploy --password \\\n  «hunter2»",
]
SEVERAL_WORDS = [
    "password: «correct horse battery staple»\nuser: bob",
    "  db_password: «salt and the pepper, too» # rotate it",
    "passphrase = «correct horse battery staple»",
    "WIFI_PASSWORD=«correct horse battery staple»\nPORT=80",
    "**Password:** «hunter two»",
    "[sudo] password for bob: «hunter two»",
    "Log in with user: bob, password: «hunter two», and run the tests.",
    "password: «hunter two» user: bob",
    "PGPASSWORD=«postgres» psql shop",
    "DB_PASSWORD=«madeup» ./deploy --now",
    "token: «madeup» expires tomorrow",
]
IN_PROSE = [
    "the password is «hunter two»",
    "The password is «swordfish». Deploy it.",
    "My passphrase is «correct horse battery staple», so unlock the key.",
    "the password for the staging database is «hunter of the night» but do not commit it",
    "the admin password was «running horse» and then it changed",
    "Set the root password to «hunter two».",
    'the password is «"the quick brown fox"», I think',
    "the old password is wrong and the new password is «7 red horses»",
]
ORDINARY = [
    "The password is stored in the vault, and the token is refreshed hourly.",
    "The password is wrong. The password is too short. The password is correct, but the login fails.",
    "the password is hashed server side",
    "the password is 12 characters long",
    "the password is currently missing from the form",
    "Check whether the password is plain ASCII.",
    "Send the password to bcrypt first.",
    "The token is opaque. The secret is good tests.",
    "if not password:\n    raise ValueError\nfor secret in secrets:\n    print(secret)",
    'class Token:\n    """A word."""',
    "password:\n  type: string\n  minLength: 8",
    "secrets:\n  - db_password\n",
    'credentials:\n  "file": x',
    "DB_PASSWORD=\nPORT=80",
    "Password:\nSorry, try again.\nPassword:\nLogin incorrect",
    "To reset the password:\n1. Open the page\n2. Click",
    "Rules for a password:\n- at least eight letters",
    "password: str = field(repr=False)",
    "def login(password: str, user: str) -> None:",
    'sort_key =\n  "name"',
    "password: ${DB_PASSWORD} # from the environment",
]


@pytest.mark.parametrize("marked", BELOW + SEVERAL_WORDS + IN_PROSE)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_secret_goes_and_its_surroundings_stay(marked, line_end):
    text = re.sub("[«»]", "", marked).replace("\n", line_end)
    assert clean(text) == re.sub("(?s)«.*?»", MASK, marked).strip()


@pytest.mark.parametrize("text", ORDINARY)
def test_prose_and_code_about_secrets_stay(text):
    assert redact(text) == text


def test_the_space_after_a_password_of_several_words_stays():
    """Python before 3.11.5 takes it too if the words are matched possessively."""
    assert redact("password=correct horse \nnext") == "password=[redacted] \nnext"
