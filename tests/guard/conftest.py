import os
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.guard.scene import Scene
from tests.guard.virtual import Clock, Machine
from tideover import processes
from tideover.guard import hold
from tideover.paths import Paths


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(subprocess, "time", SimpleNamespace(sleep=time.sleep))  # waiting for git takes no virtual time
    monkeypatch.setattr(time, "time", lambda: clock.now)
    monkeypatch.setattr(time, "sleep", clock.sleep)
    return clock


@pytest.fixture
def machine(tmp_path, monkeypatch, clock):
    machine = Machine(Paths(str(tmp_path / "state"), str(tmp_path / "config.toml")), tmp_path, clock)
    monkeypatch.setattr(processes, "detach", machine.detach)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(hold, "TICK", 2)
    return machine


@pytest.fixture
def session(machine):
    session = machine.session()
    session.prompt()
    return session


@pytest.fixture
def scene(machine, monkeypatch):
    yield Scene(machine, monkeypatch)
    assert not os.path.exists(machine.paths.fault_log), Path(machine.paths.fault_log).read_text()
