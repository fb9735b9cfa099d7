"""A letter with its scripts, and the keys under which it may have been declared."""

from collections.abc import Iterator
from typing import NamedTuple

from ..tokens import Token, Tokens, closing, inside, spelled, split, trim

_SLOT_SEPARATORS = (",", "|", r"\mid")


class Name(NamedTuple):
    letter: Token
    sub: Tokens | None = None
    sup: Tokens | None = None
    primes: int = 0

    @property
    def base(self) -> str:
        return "*" * self.letter.bold + self.letter.text

    @property
    def key(self) -> str:
        sub = "" if self.sub is None else f"_{{{spelled(self.sub)}}}"
        sup = "" if self.sup is None else f"^{{{spelled(self.sup)}}}"
        return self.base + sub + sup + "'" * self.primes

    @property
    def sup_is_label(self) -> bool:
        """Whether the superscript can be part of a name, as in x^{(n)}, x^* or x^{ML}."""
        text = spelled(self.sup or ())
        powers = ("T", r"\top", "-T", r"-\top", r"\dagger")
        return bool(text) and text not in powers and not text.lstrip("-").replace("/", "").isdigit()

    def in_other_weight(self) -> "Name":
        return self._replace(letter=self.letter._replace(bold=not self.letter.bold))

    def readings(self) -> Iterator["Name"]:
        """The name, then the same with its primes or superscript left over as operations."""
        for primes in dict.fromkeys((self.primes, 0)):
            if self.sup_is_label:
                yield self._replace(primes=primes)
            yield self._replace(sup=None, primes=primes)

    def stems(self) -> Iterator[tuple[str, list[Tokens]]]:
        """Each way to read the name as a member of a family: the stem, and the indices."""

        def marks(text: str) -> list[Token]:
            return [Token("op", text)]

        if self.sup is not None and (index := inside(self.sup)):
            yield self._replace(sup=marks("(#)")).key, [index]
        if self.sub:
            slots = index_slots(self.sub)
            separator = "|" if "|" in spelled(self.sub) else ","
            yield self._replace(sub=marks(separator.join("#" * len(slots)))).key, slots
            if len(slots) > 1 and self.sub[0].kind == "number" and len(self.sub) == 1:
                yield self._replace(sub=marks("#")).key, [self.sub]


def index_slots(sub: Tokens) -> list[Tokens]:
    """The indices in a subscript: parted by commas or bars, or single characters side by side."""
    sub = [token for token in inside(sub) or sub if token.kind != "space"]
    slots = split(sub, _SLOT_SEPARATORS)
    if len(slots) > 1 or any(token.kind == "op" and token.text != "'" for token in sub):
        return slots
    slots = []
    for token in sub:
        if token.text == "'" and slots:
            slots[-1] = [*slots[-1], token]
        elif token.kind == "number":
            slots += [[token._replace(text=digit)] for digit in token.text]
        else:
            slots.append([token])
    return slots


def group(tokens: Tokens, at: int) -> tuple[Tokens, int]:
    """The content of the bracket at ``at``, and the position after it."""
    end = closing(tokens, at)
    return trim(tokens[at + 1 : end]), end + 1


def read_scripts(tokens: Tokens, at: int, head: Token) -> tuple[Name, int]:
    """Up to one subscript, one superscript and any primes, in any order."""
    scripts: dict[str, Tokens] = {}
    primes = 0
    while at < len(tokens):
        text = tokens[at].text
        if text == "'":
            primes, at = primes + 1, at + 1
        elif text in ("_", "^") and text not in scripts:
            scripts[text], at = group(tokens, at + 1)
        else:
            break
    return Name(head, scripts.get("_"), scripts.get("^"), primes), at


def as_name(tokens: Tokens) -> Name | None:
    """The name, if that is all that the tokens are."""
    tokens = trim(tokens)
    if not tokens or tokens[0].kind not in ("letter", "word"):
        return None
    name, end = read_scripts(tokens, 1, tokens[0])
    return name if end == len(tokens) else None


def single_letter(tokens: Tokens) -> str | None:
    plain = len(tokens) == 1 and tokens[0].kind == "letter" and not tokens[0].bold
    return tokens[0].text if plain else None
