"""What a successor needs of a session's calls: the last commands, those that must not be repeated, and the files."""

from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from tideover.handoff import events as ev
from tideover.handoff import shell
from tideover.handoff.text import ends, opening

MOST_KEPT = 200
MOST_LASTING = 60
LONGEST_GIST = 1000  # characters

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

    @property
    def text(self) -> str:
        call = self.call
        return call.text if isinstance(call, ev.Command) else call.subject if isinstance(call, ev.ToolCall) else ""

    @property
    def weight(self) -> int:
        return ev.weight_of((self.text, self.output))

    def lighten(self) -> None:
        """Keeps the ends of its output, and of a long command the steps that last or check."""
        self.output = ends(self.output, 2 * LONGEST_GIST)
        if len(text := self.text) <= LONGEST_GIST:
            return
        if isinstance(self.call, ev.Command):
            steps = dict.fromkeys(opening(step, 200) for step in (*shell.lasting_in(text), *shell.checks_in(text)))
            self.call = self.call._replace(text="\n".join(islice(steps, 4)) or opening(text, 150))
        elif isinstance(self.call, ev.ToolCall):
            self.call = self.call._replace(subject=opening(text, 110))


class Commands:
    """Taking a command apart is slow. So they pile up, and are sifted from the newest until enough are found."""

    def __init__(self) -> None:
        self.last: deque[Run] = deque(maxlen=MOST_KEPT)
        self.lasting: deque[Run] = deque(maxlen=MOST_LASTING)
        self._texts: list[str] = []
        self._sources: list[Run | _Stretch] = []
        self._starts: list[int] = []  # where each source's commands begin among the texts

    def add(self, run: Run) -> None:
        self._pile(run, [run.text])

    def add_routine(self, routine: ev.Routine, turn: int) -> None:
        if routine.commands:
            self._pile((turn, routine.endings, routine.by), routine.commands)

    def newest(self, number: int) -> Iterator[Run]:
        """Of those that were added since the last sifting."""
        return map(self._run, range(max(len(self._texts) - number, 0), len(self._texts)))

    def sift(self) -> None:
        """Brings `last` and `lasting` up to date."""
        self.lasting += map(self._run, sorted(islice(shell.lasting_among(self._texts), MOST_LASTING)))
        self.last += self.newest(MOST_KEPT)
        self._texts, self._sources, self._starts = [], [], []

    def _pile(self, source: Run | _Stretch, texts: list[str]) -> None:
        self._sources.append(source)
        self._starts.append(len(self._texts))
        self._texts += texts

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
