import os

import pytest

from tideover import hosts
from tideover.hosts.installer import Options
from tideover.setup.sandbox import Sandbox


@pytest.fixture
def place(tmp_path, monkeypatch):
    """A sandbox, and a PATH with no real client on it."""
    programs = [hosts.client_of(host).PROGRAM for host in hosts.TITLES]
    folders = os.environ["PATH"].split(os.pathsep)
    harmless = [f for f in folders if not any(os.path.exists(os.path.join(f, program)) for program in programs)]
    monkeypatch.setenv("PATH", os.pathsep.join(harmless))
    monkeypatch.chdir(tmp_path)
    place = Sandbox(tmp_path.resolve())
    monkeypatch.setenv("TIDEOVER_STATE_DIR", place.paths.state)
    monkeypatch.setenv("TIDEOVER_CONFIG", place.paths.config)
    return place


@pytest.fixture
def install(place):
    """Installs into the scratch home, and returns the profile's settings file."""

    def install(host, **options):
        installer = hosts.installer_of(host)
        settings = installer.settings_file(os.environ)
        installer.plan_install(settings, place.paths, Options(**options), os.environ).apply()
        return settings

    return install
