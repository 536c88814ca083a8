"""What a successor needs of a session's calls: the last commands, those that must not be repeated, and the files."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat

from tideover.handoff import events as ev
from tideover.handoff import shell
from tideover.handoff.text import ends

MOST_KEPT = 200
MOST_LASTING = 60
LARGEST_BACKLOG = 6_000_000  # bytes, roughly
_OVERHEAD = 200  # bytes that a command takes besides its text and its output

# A routine's command: its turn, text, ending and agent. Few are ever made into runs.
_Unmade = tuple[int, str, ev.Ending | Callable[[], ev.Ending], str]


@dataclass(slots=True)
class Run:
    """A call, and how it ended, if it has."""

    call: ev.Call
    turn: int
    outcome: ev.Outcome | None = None
    output: str = ""
    exit_code: str = ""  # of a job, whose output is not in the transcript


class Commands:
    """Taking a command apart is slow. So they pile up, and are sifted from the newest until enough are found."""

    def __init__(self) -> None:
        self.last: deque[Run] = deque(maxlen=MOST_KEPT)
        self.lasting: deque[Run] = deque(maxlen=MOST_LASTING)
        self.backlog_size = 0  # whoever gives a run its output adds its length
        self._backlog: list[Run | _Unmade] = []
        self._texts: list[str] = []

    def add(self, run: Run, text: str) -> None:
        if self.backlog_size > LARGEST_BACKLOG:
            self.sift()
        self._backlog.append(run)
        self._texts.append(text)
        self.backlog_size += len(text) + _OVERHEAD

    def add_routine(self, routine: ev.Routine, turn: int) -> None:
        if self.backlog_size > LARGEST_BACKLOG:
            self.sift()
        self._backlog += zip(count(turn), routine.commands, routine.endings, repeat(routine.by))
        self._texts += routine.commands
        self.backlog_size += sum(map(len, routine.commands)) + routine.printed + _OVERHEAD * len(routine.commands)

    def newest(self, number: int) -> Iterator[Run]:
        """Of the commands that were just added."""
        return map(_made, self._backlog[len(self._backlog) - number :])

    def sift(self) -> None:
        """Brings `last` and `lasting` up to date."""
        places = sorted(islice(shell.lasting_among(self._texts), MOST_LASTING))
        self.lasting += (_made(self._backlog[place]) for place in places)
        self.last += map(_made, self._backlog[-MOST_KEPT:])
        self._backlog, self._texts, self.backlog_size = [], [], 0


class Files:
    """The files that were edited last, each once, oldest first. Repeats are weeded out only now and then."""

    def __init__(self) -> None:
        self._edits: list[str] = []

    def add(self, paths: Iterable[str]) -> None:
        self._edits += paths
        if len(self._edits) > 10 * MOST_KEPT:
            self._edits = list(self)

    def __iter__(self) -> Iterator[str]:
        return reversed(list(dict.fromkeys(reversed(self._edits)))[:MOST_KEPT])

    def __bool__(self) -> bool:
        return bool(self._edits)


def _made(run: Run | _Unmade) -> Run:
    if isinstance(run, Run):
        return run
    turn, command, ending, by = run
    outcome, output = ending() if callable(ending) else ending
    return Run(ev.Command("", command, by), turn, outcome, ends(output))
