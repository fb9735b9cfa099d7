"""The ways to read a letter with its scripts, and the keys under which each may be declared."""

from collections.abc import Iterator
from dataclasses import replace

from ..diagnostics import messages as say
from ..diagnostics.problems import FreeIndexError, UndeclaredError
from ..syntax import tree
from ..syntax.tree import Name, Node
from ..tex.vocabulary import is_a_macro

TRANSPOSES = (r"\top", r"\dagger", "T")
DENSITY_HEADS = ("p", "P", "Pr", r"\mathbb{P}")


class UnknownName(UndeclaredError):
    """``name`` has no meaning. ``arguments`` are those of the call, if it can only be one."""

    def __init__(self, name: Name, arguments: tree.Listing | None = None) -> None:
        if arguments is not None:
            message = say.UNKNOWN_CALL(name=key(name))
        elif is_a_macro(name.letter):
            message = say.UNDEFINED_MACRO(name=name.letter)
        elif name.is_word:
            message = say.UNKNOWN_WORD(name=name.letter)
        else:
            message = say.UNDECLARED(name=key(name))
        super().__init__(message, name.span)
        self.name, self.arguments = name, arguments


class UnknownIndex(FreeIndexError):
    def __init__(self, name: Name) -> None:
        super().__init__(say.FREE_INDEX(name=key(name)), name.span)
        self.name = name


def base(name: Name) -> str:
    """The letter in its font."""
    text = rf"\mathsf{{{name.letter}}}" if name.sans else name.letter
    text = rf"\mathrm{{{text}}}" if len(text) > 1 and text.isalnum() and text != "Pr" else text
    return rf"\{'mathbf' if len(text) == 1 else 'boldsymbol'}{{{text}}}" if name.bold else text


def key(name: Name) -> str:
    sub = "" if name.sub is None else f"_{{{name.sub.text}}}"
    sup = "" if name.sup is None else f"^{{{name.sup.text}}}"
    return base(name) + sub + sup + "'" * name.primes


def core(name: Name) -> str:
    """The letter without its accent."""
    text = name.letter
    return text if text.startswith(r"\math") else text.rstrip("}").rpartition("{")[2]


def text_of(script: tree.Script | None) -> str:
    return script.text if script else ""


def label(text: str) -> tree.Script:
    return tree.Script(text, tree.Listing(()))


def sup_is_label(name: Name) -> bool:
    """Whether the superscript can be part of a name, as in x^{(n)}, x^* or x^{ML}."""
    text = text_of(name.sup)
    is_power = text.lstrip("-").replace("/", "").isdigit() or text.startswith(r"\frac")
    return bool(text) and text.removeprefix("-") not in TRANSPOSES and not is_power


def without_power(name: Name) -> Name:
    return name if name.sup is None or sup_is_label(name) else replace(name, sup=None)


def in_other_fonts(name: Name) -> list[Name]:
    """Fonts tell two symbols apart only where both are declared."""
    fonts = [(not name.bold, name.sans), (name.bold, not name.sans), (not name.bold, not name.sans)]
    return [replace(name, bold=bold, sans=sans) for bold, sans in fonts]


def readings(name: Name) -> Iterator[Name]:
    """The name, then the same with its primes or superscript left over as operations."""
    for primes in dict.fromkeys((name.primes, 0)):
        if sup_is_label(name):
            yield replace(name, primes=primes)
        yield replace(name, sup=None, primes=primes) if name.sup or name.primes else name


def in_round_brackets(node: Node | None) -> tree.Listing | None:
    return node.content if isinstance(node, tree.Bracket) and node.ends == ("(", ")") else None


def slots(script: tree.Script) -> tuple[Node, ...]:
    """The indices in a subscript: parted by commas or bars, or single characters side by side."""
    content = in_round_brackets(script.content.only) or script.content
    if content.only is None:
        return content.items + content.given
    found: list[Node] = []
    for factor in tree.factors_of(content.only):
        if factor.operator or factor.suffixes or not isinstance(factor.base, Name | tree.Number):
            return (content.only,)
        if isinstance(factor.base, tree.Number) and factor.base.digits.isdigit():
            found += [tree.Number(digit, span=factor.span) for digit in factor.base.digits]
        else:
            found.append(factor.base)
    return tuple(found)


def stems(name: Name) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Each way to read the name as a member of a family: the stem, and the indices."""
    if name.sup and (index := in_round_brackets(name.sup.content.only)) and index.only:
        yield key(replace(name, sup=label("(#)"))), (index.only,)
    if name.sub and (indices := slots(name.sub)):
        separator = "|" if "|" in name.sub.text else ","
        yield key(replace(name, sub=label(separator.join("#" * len(indices))))), indices
        whole = name.sub.content.only
        if len(indices) > 1 and whole and isinstance(indices[0], tree.Number):  # x_{12}, x_{2n}
            yield family_stem(name), (whole,)


def first_stem(name: Name) -> tuple[str, tuple[Node, ...]]:
    return next(stems(name), ("", ()))


def family_stem(name: Name) -> str:
    return key(replace(name, sub=label("#")))


def single_letter(node: Node | None) -> str | None:
    is_plain = (
        isinstance(node, Name) and not (node.bold or node.is_word) and key(node) == node.letter
    )
    return node.letter if is_plain and isinstance(node, Name) else None


def as_call(node: Node) -> tuple[Name, tree.Listing] | None:
    """The head and the arguments, if all of the node is one call."""
    match node:
        case tree.Product(
            (tree.Factor(Name() as head, ()), tree.Factor(tree.Bracket(ends, content), (), ""))
        ):
            return (head, content) if ends in (("(", ")"), ("[", "]")) else None
    return None


def call(head: Name, arguments: tree.Listing) -> Node:
    """The inverse of ``as_call``."""
    bracket = tree.Bracket(("(", ")"), arguments)
    return tree.Product(
        (tree.Factor(head), tree.Factor(bracket)), span=head.span.to(arguments.span)
    )


def listed_names(node: Node) -> list[Name | None]:
    """A list of names, with None for dots; empty if it is anything else."""
    if isinstance(node, tree.Bracket) and node.ends[0] == r"\{":
        node = node.content
    items = tree.items_of(node)
    if not all(isinstance(item, Name | tree.Dots) for item in items):
        return []
    return [item if isinstance(item, Name) else None for item in items]


def is_number(node: Node, digits: str) -> bool:
    return isinstance(node, tree.Number) and node.digits == digits


def kin(name: Name) -> str:
    """What the names that are likely to have one shape have in common: x_1 and x_n, but not x."""
    return base(name) + "_" * bool(name.sub)


def variable_label(node: Node) -> str:
    """What X, x and x_n have in common as arguments of a density."""
    return core(node).lower() if isinstance(node, Name) else ""
