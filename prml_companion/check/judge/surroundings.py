"""Keep the formulas around the display that is being judged."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from ..documents import Event, Heading, Math, Prose
from ..meaning.inference import Nearby, Written
from ..meaning.prose import goes_on
from ..syntax import Statement

_BEHIND = 100  # formulas


class Surroundings:
    def __init__(self) -> None:
        self._behind: deque[Written] = deque(maxlen=_BEHIND)
        self._ahead: dict[int, Written] = {}  # by where each starts
        self._section = 0

    def copy(self) -> Surroundings:
        other = Surroundings()
        other._behind, other._section = self._behind.copy(), self._section
        return other

    def start_section(self) -> None:
        self._section += 1

    def add(self, math: Math, statements: list[Statement]) -> Written:
        self._ahead.pop(math.start, None)
        self._behind.append(Written(statements, self._section))
        return self._behind[-1]

    def nearby(self, ahead: Sequence[Event], read: Callable[[Math], list[Statement]]) -> Nearby:
        """Around the formula that was added last. Each one ``ahead`` is read only once."""
        events = list(takewhile(lambda event: not isinstance(event, Heading), ahead))
        after = []
        for before, math in pairwise([None, *events]):
            if not isinstance(math, Math):
                continue
            if math.start not in self._ahead:
                explains = isinstance(before, Prose) and goes_on(before.text[:100])
                self._ahead[math.start] = Written(read(math), self._section, explains)
            after.append(self._ahead[math.start])
        return Nearby(tuple(self._behind), tuple(after))
