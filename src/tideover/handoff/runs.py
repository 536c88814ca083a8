"""What a successor needs of a session's calls: the last commands, those that must not be repeated, and the files."""

from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from tideover.handoff import events as ev
from tideover.handoff import shell
from tideover.handoff.text import ends

MOST_KEPT = 200
MOST_LASTING = 60
LARGEST_BACKLOG = 6_000_000  # bytes, roughly
_OVERHEAD = 100  # bytes that a command takes besides its text and its output

# What a routine's commands need to be made into runs, as few ever are: the first one's turn, their endings and whose.
_Stretch = tuple[int, list[ev.Ending | Callable[[], ev.Ending]], str]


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
        self._texts: list[str] = []
        self._sources: list[Run | _Stretch] = []
        self._starts: list[int] = []  # where each source's commands begin among the texts

    def add(self, run: Run, text: str) -> None:
        self._pile(run, [text], len(text))

    def add_routine(self, routine: ev.Routine, turn: int) -> None:
        if routine.commands:
            size = sum(map(len, routine.commands)) + routine.printed
            self._pile((turn, routine.endings, routine.by), routine.commands, size)

    def newest(self, number: int) -> Iterator[Run]:
        """Of those that were added since the last sifting."""
        return map(self._run, range(max(len(self._texts) - number, 0), len(self._texts)))

    def sift(self) -> None:
        """Brings `last` and `lasting` up to date."""
        self.lasting += map(self._run, sorted(islice(shell.lasting_among(self._texts), MOST_LASTING)))
        self.last += self.newest(MOST_KEPT)
        self._texts, self._sources, self._starts, self.backlog_size = [], [], [], 0

    def _pile(self, source: Run | _Stretch, texts: list[str], size: int) -> None:
        if self.backlog_size > LARGEST_BACKLOG:
            self.sift()
        self._sources.append(source)
        self._starts.append(len(self._texts))
        self._texts += texts
        self.backlog_size += size + _OVERHEAD * len(texts)

    def _run(self, place: int) -> Run:
        number = bisect(self._starts, place) - 1
        if isinstance(source := self._sources[number], Run):
            return source
        (turn, endings, by), offset = source, place - self._starts[number]
        outcome, output = ending() if callable(ending := endings[offset]) else ending
        return Run(ev.Command("", self._texts[place], by), turn + offset, outcome, ends(output))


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
