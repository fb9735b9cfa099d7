"""Write a display as TeX that MathJax and KaTeX accept, for notebooks and for the clipboard."""

from book._ext.reasons import split_reason
from prml_companion.check.tex import Row


def _annotations(row: Row) -> str:
    reason = "".join(
        part if is_math else rf"\text{{{part}}}" for is_math, part in split_reason(row.reason)
    )
    notes = [
        r"\textbf{wrong}" if row.mark == "refute" else "",
        reason,
        rf"\text{{({', '.join(row.tags)})}}" if row.tags else "",  # \tag is not valid in aligned
    ]
    return r" \quad ".join(filter(None, notes))


def portable_tex(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        line = " ".join(row.tex.split())
        if notes := _annotations(row):
            line += f" && {notes}"
        if row is not rows[-1]:
            line += r" \\"
        if row.mark:
            line += f" % check: {row.mark} {row.mark_reason}".rstrip()
        lines.append(line)
    if len(lines) == 1 and "&" not in lines[0]:
        return lines[0]
    return "\n".join([r"\begin{aligned}", *lines, r"\end{aligned}"])
