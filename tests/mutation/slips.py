"""The five kinds of slip, and the places in a row where each can be planted."""

import re

SYMBOL = r"(?:\\mathbf\{\w\}|\\boldsymbol\\[A-Za-z]+|\\[A-Za-z]+|(?<![\\A-Za-z])[A-Za-z])"
SUBSCRIPT = r"_(\{(?:[^{}]|\{[^{}]*\})*\}|\w)"
OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim", r"\nabla", r"\propto")
# Words, scripts that name rather than compute, and side conditions.
NOT_ALGEBRA = re.compile(
    rf"[-+]\s*\\text\{{const\}}|\\text\{{[^}}]*\}}|{SUBSCRIPT}|\^\{{(?:-1|\([^)]*\)|[-+])\}}|\^[-+]"
    r"|,\s*\\quad(?:(?!=).)*$",
    re.DOTALL,
)


def _edits(tex, pattern, replacement, masked=False):
    hidden = [match.span() for match in NOT_ALGEBRA.finditer(tex)] if masked else []
    for match in re.finditer(pattern, tex):
        if not any(start <= match.start() < end for start, end in hidden):
            new = replacement(match) if callable(replacement) else replacement
            yield tex[: match.start()] + new + tex[match.end() :]


def sign(tex, _):
    return _edits(tex, r"[-+]", lambda match: "-" if match.group() == "+" else "+", masked=True)


def inverse(tex, _):
    return _edits(tex, r"\^\{-1\}", " ")


def transpose(tex, _):
    return _edits(tex, r"\^\\mathsf\{T\}", " ")


def factor(tex, _):
    """Lose a half or a two; failing that, double the first term of an equality's right side."""
    half = r"\\t?frac(?:12|\{1\}\{2\})"
    lost = [
        *_edits(tex, half, " 1 ", True),
        *_edits(tex, r"(?<![\d^.{])2(?=\s*[\\(a-zA-Z])", " ", True),
    ]
    return lost or _edits(
        tex,
        r"(?<!:)=\s*(?=[^\s&])(?!0|\\mathbf\{0\}|\\infty)-?",
        lambda m: m.group() + r" 2 \times ",
        True,
    )


def index(tex, display):
    """Start a sum late, swap two indices, or take another label that the same letter has."""
    yield from _edits(tex, r"(\\(?:sum|prod)_\{\w\s*=\s*)(\d)", lambda m: m[1] + str(int(m[2]) + 1))
    yield from _edits(tex, r"_\{([i-n])(?!\1)([i-n])\}", lambda m: f"_{{{m[2]}{m[1]}}}")
    labels = {}
    for symbol, label in re.findall(f"({SYMBOL}){SUBSCRIPT}", display):
        if symbol not in OPERATORS and not re.fullmatch(r"\{?[i-ns]+(?:[-+]1)?\}?", label):
            labels.setdefault(symbol, set()).add(label)
    for match in re.finditer(f"({SYMBOL}){SUBSCRIPT}", tex):
        # A changed differential, or end of a list, would be nonsense rather than a slip.
        fixed = tex[: match.start()].endswith(r"\mathrm{d}") or "dots" in tex
        own = labels.get(match[1], set())
        for label in sorted(own - {match[2]}) if match[2] in own and not fixed else ():
            yield tex[: match.start(2)] + label + tex[match.end(2) :]


KINDS = (sign, inverse, transpose, factor, index)
