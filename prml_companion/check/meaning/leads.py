"""The words that lead up to a formula."""

from dataclasses import dataclass, replace

from ..documents.words import Cue, pattern
from ..syntax.tree import Node


@dataclass(frozen=True)
class Lead:
    """The sentence that leads up to a formula, or else the one before it.

    Attributes:
        sentence: Its words, with a mark for each formula.
        tail: The words after its last formula.
        is_finished: Whether it ended before the formula.
        varying: The symbols that it names as those that vary.
        rest: How it goes on after the formula.
        is_explanation: Whether the formula stands after a "where" inside a display instead.
    """

    sentence: str = ""
    tail: str = ""
    is_finished: bool = True
    varying: tuple[Node, ...] = ()
    rest: str = ""
    is_explanation: bool = False

    def says(self, cue: Cue) -> bool:
        return bool(pattern(cue).search(self.sentence))

    def ends_with(self, *cues: Cue) -> bool:
        """Whether one of these is in the tail, with no word such as "hence" after it."""
        rest = self._after(cues)
        return rest is not None and not pattern("conclusion").search(rest)

    def leads_with(self, cue: Cue) -> bool:
        """Whether the cue stands right before the formula."""
        rest = self._after((cue,))
        return not self.is_finished and rest is not None and not rest.strip(" ,:")

    def is_followed_by(self, cue: Cue) -> bool:
        """As in "... is the condition for a minimum"."""
        words = self.rest.split()[:4]
        return words[:1] == ["is"] and bool(pattern(cue).search(" ".join([*words[1:3], "is"])))

    def _after(self, cues: tuple[Cue, ...]) -> str | None:
        ends = [found.end() for cue in cues for found in pattern(cue).finditer(self.tail)]
        return self.tail[max(ends) :] if ends else None

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.tail))

    @property
    def denies(self) -> bool:
        """As in "it is not true that" or "we do not assume"."""
        return not self.is_finished and bool(pattern("denial").search(self.tail))

    @property
    def introduces(self) -> bool:
        """Whether a formula here is being assumed, going by the whole sentence."""
        whole = replace(self, tail=self.sentence)
        return not self.is_finished and whole.ends_with(
            "explanation", "condition", "assuming", "case"
        )

    @property
    def declares(self) -> bool:
        """Whether it is assumed from here on, as after "let", and not just for one case."""
        return self.introduces and not self.says("condition") and not self.says("case")
