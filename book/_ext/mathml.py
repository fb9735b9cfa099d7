"""Turn TeX into MathML."""

import re
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring

from math_core import LatexToMathML

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_OVERLINE = "\N{COMBINING LOW LINE}"
_HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)[A-Za-z]+;")


def parse(tex: str, *, display: bool = False) -> Element:
    """The ``math`` element of a formula. Raises ``math_core.LatexError`` on bad TeX."""
    markup = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    math = fromstring(_HTML_ENTITY.sub(lambda entity: unescape(entity[0]), markup))
    for accented in math.findall(".//mover"):
        if accented[1].text == _OVERLINE:
            _draw_overline(accented)
    for row in math.iter():
        for bracket, sign in pairwise(row):
            if "minsize" in bracket.attrib and bracket.text in ("(", "[", "{") and sign.text == "−":
                sign.attrib.update(lspace="0", rspace="0")  # TeX takes it for a difference
    return math


def _draw_overline(accented: Element) -> None:
    """Chromium sets a stretchy overline beside its letter, so use a bar or a border."""
    base, line = accented
    if len("".join(base.itertext())) == 1:
        line.text = "\N{MACRON}"
        line.set("stretchy", "false")
    else:
        accented.remove(line)
        accented.tag, accented.attrib = "mrow", {"class": "overline"}


def plain_text(markup: str) -> str:
    """The characters of some markup, for places where only text can go."""
    return unescape(re.sub(r"<[^>]*>", "", markup))


def with_minus_signs(text: str) -> str:
    """Text in which negative numbers have a minus sign and not a hyphen."""
    return re.sub(r"(?<![\w)])-(?=\d)", "\N{MINUS SIGN}", text)
