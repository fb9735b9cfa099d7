"""Let long formulas wrap, which browsers do not do for MathML.

A formula is cut into several ``math`` elements, nested in inline blocks by how loosely they are
bound. So a line breaks at a relation if it can, else at a sum, else between factors, and inside
brackets last. Widths are estimates in em: they only decide where a break is allowed.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

#: A piece of this width fits a phone's screen, inside a solution.
_FITS = 12.0
#: A piece narrower than this never has a line to itself.
_ORPHAN = 2.5

_RELATIONS = set("=<>≤≥≈≡∝∼≜≔≠⇒⇔⟹⟺⟶→∈:")
_SIGNS = set("+−±∓")
_PRODUCTS = set("×⋅·⊗/")
_OPENERS, _CLOSERS, _BARS = set("([{⟨"), set(")]}⟩"), set("|‖∣")
_LARGE = set("∑∏∫∬∮")
_INVISIBLE = set("\u2061\u2062\u2063\ufe00")
_SCRIPTS = {"msub", "msup", "msubsup"}
_LIMITS = {"munder", "mover", "munderover"}
_ROWS = {"mrow", "mpadded"}


def width(node: Element) -> float:
    if node.tag == "mspace":
        return float(node.get("width", "0").removesuffix("em")) if _is_em(node) else 0.0
    if not len(node):
        text = node.text or ""
        if text in _RELATIONS | _SIGNS:
            return 0.7 if node.get("rspace") == "0" else 1.25
        if text in _LARGE:
            return 1.4
        letter = 0.4 if node.tag == "mo" else 0.62 if len(text) == 1 else 0.48
        return letter * sum(character not in _INVISIBLE for character in text)
    widths = [width(child) for child in node]
    if node.tag in _SCRIPTS:
        return widths[0] + 0.75 * max(widths[1:])
    if node.tag in _LIMITS:
        return max(widths[0], 0.75 * max(widths[1:]))
    if node.tag in ("mfrac", "mtable"):
        return max(widths) + 0.2
    return sum(widths) + 0.8 * (node.tag in ("mtd", "msqrt"))


def _is_em(space: Element) -> bool:
    return space.get("width", "").endswith("em")


def _core(node: Element) -> Element:
    """What carries the scripts."""
    return _core(node[0]) if node.tag in _SCRIPTS | _LIMITS else node


def _operator(node: Element) -> str:
    core = _core(node)
    return core.text or "" if core.tag == "mo" else ""


def _fix_fences(row: Element) -> None:
    """Brackets cannot stretch round content that is in other pieces, so give them a size."""
    inside = {node.tag for node in row.iter()} | {node.text for node in row.iter("mo")}
    size = "2.9em" if "mtable" in inside else "2.2em" if inside & {"mfrac", *_LARGE} else "1.2em"
    for node in row:
        stretches = node.get("stretchy") != "false" and "minsize" not in node.attrib
        if node.tag == "mo" and node.text in _OPENERS | _CLOSERS | _BARS and stretches:
            node.attrib.update(minsize=size, maxsize=size, stretchy="true", symmetric="true")
            node.set("form", "prefix" if node is row[0] else "postfix")


def _opened(items: Sequence[Element]) -> Iterator[Element]:
    """The items, with each group that is too wide replaced by its contents."""
    for item in items:
        row = item[0] if item.tag in _SCRIPTS else item
        is_matrix = len(row) <= 3 and row.find("mtable") is not None
        styled = {"displaystyle", "scriptlevel", "class"} & {*row.attrib}
        if row.tag not in _ROWS or is_matrix or styled or width(item) <= _FITS - _ORPHAN:
            yield item
            continue
        _fix_fences(row)
        contents = list(_opened(list(row)))
        if row is not item:
            item[0], contents[-1] = contents[-1], item
        yield from contents


def _binding(before: Element, space: float, after: Element) -> int | None:
    """How tightly two neighbours hold together, from 0 to 4; None if they cannot part."""
    left, right = _operator(before), _operator(after)
    if left and left not in _CLOSERS | _BARS | {",", ";", "!"}:
        return None
    if right in _RELATIONS:
        return 1
    if right in _SIGNS:
        return None if _core(after).get("rspace") == "0" else 2  # a unary sign has no space
    if space >= 1:
        return 0
    if left in (",", ";") or right == "∣":
        return 2
    is_name = not left and before.tag != "mfrac" and width(before) < 4
    if (right in _OPENERS and is_name) or (left in _BARS and not space) or left == "∣":
        return None
    if space or right in _PRODUCTS | _LARGE:
        return 3
    return 4 if not right or right in _OPENERS else None


def _cut(items: list[Element]) -> list[list[Element]]:
    """Cut at all the loosest gaps."""
    edge = [0.0, *accumulate(map(width, items))]
    symbols = [index for index, item in enumerate(items) if item.tag != "mspace"]
    costs, depth = {}, 0
    for before, after in pairwise(symbols):
        depth += (_operator(items[before]) in _OPENERS) - (_operator(items[before]) in _CLOSERS)
        binding = _binding(items[before], edge[after] - edge[before + 1], items[after])
        if binding is not None and min(edge[after], edge[-1] - edge[after]) >= _ORPHAN:
            costs[after] = (depth, binding)
    loosest = min(costs.values(), default=None)
    cuts = [0]
    for index, cost in costs.items():
        if cost == loosest and edge[index] - edge[cuts[-1]] >= _ORPHAN:
            cuts.append(index)
    return [items[start:end] for start, end in pairwise([*cuts, len(items)])]


def _math(items: list[Element], display: bool) -> str:
    if items and _operator(items[0]) in _RELATIONS | _SIGNS | _PRODUCTS | {"∣"}:
        _core(items[0]).set("form", "infix")
    math = Element("math", {"displaystyle": "true"} if display else {})
    SubElement(math, "mrow").extend(items)  # or Firefox would break it anywhere
    for scripted in math.iter():
        if scripted.tag in _SCRIPTS and "minsize" in scripted[0].attrib:
            # Chromium sizes a bracket that carries a script only if it has company.
            bracket, scripted[0] = scripted[0], Element("mrow")
            scripted[0].extend([Element("mi"), bracket])
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _pieces(items: list[Element], display: bool) -> list[str]:
    parts = _cut(items) if sum(map(width, items)) > _FITS else [items]
    if len(parts) == 1:
        return [_math(items, display)]
    return [_grouped(_pieces(part, display)) for part in parts]


def _grouped(pieces: list[str]) -> str:
    return pieces[0] if len(pieces) == 1 else f'<span class="terms">{"".join(pieces)}</span>'


def inline_pieces(math: Element) -> list[str]:
    """The HTML of a formula in a sentence, in pieces between which the line may break."""
    return _pieces(list(_opened(list(math))), display=False)


def display_html(math: Element) -> str:
    """The HTML of a displayed formula."""
    return _grouped(_pieces(list(_opened(list(math))), display=True))
