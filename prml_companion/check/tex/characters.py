"""Unicode's styled letters, raised digits and accents, as the TeX that they stand for."""

import re
import unicodedata

_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_FONTS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\mathbf"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_ACCENTED = re.compile(f"([^\\W\\d_])([{''.join(_ACCENTS)}])")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
#: One thing that ``as_tex`` may spell out: an accented letter, a script or a character.
UNUSUAL = f"{_ACCENTED.pattern}|[²³¹\u02b0-\u02e4\u1d2c-\u1dbf\u2070-\u209c]+|[^\\x00-\\x7f]"


def _run_as_tex(run: re.Match[str]) -> str:
    pieces: list[str] = []
    previous = ""
    for character in run[0]:
        style = unicodedata.decomposition(character).partition(" ")[0]
        plain = unicodedata.normalize("NFKC", character)
        if style in _SCRIPTS:  # neighbours share a script, as in an inverse
            opening = pieces.pop()[:-1] if style == previous else _SCRIPTS[style] + "{"
            pieces.append(opening + plain + "}")
        elif style == "<font>" and character != "ℓ":
            name = unicodedata.name(character)
            font = next((font for word, font in _FONTS.items() if word in name), "")
            pieces.append(f"{font}{{{plain}}}")
        elif style == "<fraction>":
            pieces.append(r"\frac{" + plain.replace("⁄", "}{") + "}")
        else:
            pieces.append(plain if style in ("<wide>", "<compat>") else character)
        previous = style
    return "".join(pieces)


def as_tex(text: str) -> str:
    r"""Spell out what TeX would write with a command.

    >>> print(as_tex("𝐀⁻¹ ∈ ℝⁿ"))
    \mathbf{A}^{−1} ∈ \mathbb{R}^{n}
    """
    if text.isascii():
        return text
    text = _ACCENTED.sub(lambda match: f"{_ACCENTS[match[2]]}{{{match[1]}}}", text)
    return _NOT_ASCII.sub(_run_as_tex, text)
