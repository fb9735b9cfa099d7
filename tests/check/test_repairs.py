"""A repair is the smallest edit of the source that makes a false line true."""

import random
import re

import pytest

from prml_companion.check import check_text

MATRICES = (
    r"Let $G \in \mathbb{R}^{m \times n}$, $P, Q \in \mathbb{R}^{n \times n}$ "
    r"and $v \in \mathbb{R}^n$."
)
SUMS = (
    r"Let $J \in \mathbb{N}$, $r_j \in \mathbb{R}$ for $j = 1, \dots, J$, and $c \in \mathbb{R}$."
)

SLIPS = {
    "sign": ("", "(s - t)^2 = s^2 + 2st + t^2", "(s - t)^2 = s^2 - 2st + t^2"),
    "factor": ("", "(s + t)^2 = s^2 + 3st + t^2", "(s + t)^2 = s^2 + 2st + t^2"),
    "power": ("", r"\frac{d}{ds} t s^4 = 4 t s^2", r"\frac{d}{ds} t s^4 = 4 t s^3"),
    "transpose": (MATRICES, r"\|Gv\|^2 = v^T G G v", r"\|Gv\|^2 = v^T G^T G v"),
    "inverse": (MATRICES, "(PQ)^{-1} = Q^{-1} P", "(PQ)^{-1} = Q^{-1} P^{-1}"),
    "order": (MATRICES, "(PQ)^T = P^T Q^T", "(PQ)^T = Q^T P^T"),
    "matrix": (
        "",
        r"su - tv = -\begin{vmatrix} s & t \\ v & u \end{vmatrix}",
        r"= \begin{vmatrix}",
    ),
    "sum": (SUMS, r"\sum_{j=1}^J (r_j + c) = \sum_{j=1}^J r_j + c", "+ J c"),
}


def repaired(text, repair):
    lines = text.split("\n")
    line, start = lines[repair.line - 1], repair.column - 1
    assert line[start:].startswith(repair.old)
    lines[repair.line - 1] = line[:start] + repair.new + line[start + len(repair.old) :]
    return "\n".join(lines)


@pytest.mark.parametrize("kind", SLIPS)
def test_the_repair_makes_the_line_true(kind):
    declarations, false, true = SLIPS[kind]
    text = f"{declarations}\n\n$${false}$$"
    (verdict,) = check_text(text)
    assert verdict.status == "fails"
    assert f"it holds if `{verdict.repair.old}` is `{verdict.repair.new}`" in verdict.message
    mended = repaired(text, verdict.repair)
    assert check_text(mended).exit_status == 0

    assert re.sub(r"[\s{}]", "", true) in re.sub(r"[\s{}]", "", mended)


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_sign_is_found_and_undone(seed):
    rng = random.Random(seed)
    a, b, c, d = rng.sample("pqrsuvwyz", 4)
    pieces = [f"{a} {c}", f"- {a} {d}", f"+ {b} {c}", f"- {b} {d}"]
    at = rng.randrange(1, 4)
    slipped = [*pieces[:at], pieces[at].translate(str.maketrans("+-", "-+")), *pieces[at + 1 :]]
    true, false = (f"$$({a} + {b}) ({c} - {d}) = {' '.join(own)}$$" for own in (pieces, slipped))
    (verdict,) = check_text(false)
    assert repaired(false, verdict.repair) == true


def test_the_repair_that_also_mends_the_next_step_is_preferred():
    text = "$$(s + t)^2 - 4st = (s + t)^2 + 4 s t = (s - t)^2$$"
    assert check_text(repaired(text, check_text(text)[0].repair)).exit_status == 0


def test_a_line_that_is_far_from_true_has_no_repair():
    (verdict,) = check_text(r"Let $s, t > 0$. $$\ln(s + t) = s^3 + 7t$$")
    assert (verdict.status, verdict.repair) == ("fails", None)


def test_a_line_that_holds_has_no_repair():
    assert check_text("$$(s + t)^2 = s^2 + 2st + t^2$$")[0].repair is None
