"""Starts processes and ends them all again, including those that detach themselves."""

import contextlib
import ctypes
import os
import subprocess

import psutil

PR_SET_CHILD_SUBREAPER = 36


class Processes:
    """Owns every descendant of this process that starts during its life, so use one at a time."""

    def __init__(self):
        # Orphans now become our children and not init's, which is how we know that they are ours.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._earlier = self._descendants()
        self._started = {}

    def start(self, argv, **options):
        process = subprocess.Popen(argv, start_new_session=True, **options)
        self._started[process.pid] = process
        return process

    def running(self):
        self.reap()
        return self._descendants() - self._earlier

    def reap(self):
        """Do init's job for the orphans: a zombie would pass for a living process."""
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if process := self._started.pop(ended.si_pid, None):
                    process.wait()
                else:
                    os.waitpid(ended.si_pid, 0)

    def end_all(self):
        while survivors := self.running():
            for process in survivors:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()

    @staticmethod
    def _descendants():
        return set(psutil.Process().children(recursive=True))
