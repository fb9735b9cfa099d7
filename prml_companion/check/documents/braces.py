"""Pair the braces of TeX source in one pass."""

import re

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def group_ends(tex: str) -> dict[int, int]:
    r"""Map the offset of each ``{`` that is closed to the offset just past its ``}``.

    >>> group_ends(r"{a\{{b}} {")
    {4: 7, 0: 8}
    """
    ends, opened = {}, []
    for match in _BRACE.finditer(tex):
        if match[0] == "{":
            opened.append(match.start())
        elif match[0] == "}" and opened:
            ends[opened.pop()] = match.end()
    return ends
