"""Formulas are found where a reader sees them, and nowhere else."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check.documents import (
    Enter,
    Heading,
    Leave,
    Macros,
    Math,
    Unreadable,
    read_document,
)
from prml_companion.check.documents.limits import MAX_CHARACTERS


def formulas(text, format="markdown"):
    """Each event as (words, line of the first word, display)."""
    return [
        (
            " ".join(event.tex.split()),
            event.line + event.tex[: -len(event.tex.lstrip())].count("\n"),
            event.display,
        )
        for event in read_document(text, format)
        if not isinstance(event, Heading)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So $$a=b$$ (label) and $ c $.", [("a=b", 1, True), ("c", 1, False)]),
        ("So\n$$\na\n\n+ b\n- c\n=\nd\n$$\n$e$", [("a + b - c = d", 3, True), ("e", 10, False)]),
        ("> So\n> $$\n> a\n>\n> + b\n> $$", [("a + b", 3, True)]),
        ("> $$\na = b\n$$", [("a = b", 2, True)]),
        ("1. So $$\n   a\n+ b\n$$\n2. $c$", [("a + b", 2, True), ("c", 5, False)]),
        ("| x | y |\n|---|---|\n| $|a|$ | $$b$$ |", [("|a|", 3, False), ("b", 3, True)]),
        ("\\(a>0\\) \\[ b=c \\] \\[1\\]", [("a>0", 1, False), ("b=c", 1, True)]),
        ("\\\\(a>0\\\\) \\\\[ b=c \\\\]", [("a>0", 1, False), ("b=c", 1, True)]),
        ("{math}`a` and $`b`$ and $c$", [("a", 1, False), ("b", 1, False), ("c", 1, False)]),
        ("```{math}\n:label: x\n\na=b\n\nc=d\n```", [("a=b", 4, True), ("c=d", 6, True)]),
        ("```{math} a=b\n```\n```math\nc\n```", [("a=b", 1, True), ("c", 4, True)]),
        ("x\n\\begin{gather*}\na\n\\end{gather*}", [(r"\begin{gather*} a \end{gather*}", 2, True)]),
        ("It costs $5 and $10; let $a>0$ and $2$.", [("a>0", 1, False), ("2", 1, False)]),
        ("\\$ and $HOME\n$$a$$", [("a", 2, True)]),
        ("\ufeff# On $a$\r\n\r\n$$\r\nb\r\n$$\r\n", [("a", 1, False), ("b", 4, True)]),
        ("<details>\n$$a$$\n</details>", [("a", 2, True)]),
        (
            "::::{note}\n:class: x\n```{dropdown} $a$\n$$b$$\n```\n::::",
            [("a", 3, False), ("b", 4, True)],
        ),
    ],
)
def test_markdown(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "`$a$` and ``$$ ` $$``",
        "```python\n$$a$$\n```",
        "```{code-cell} ipython3\n$$a$$\n```",
        "````markdown\n```{math}\na\n```\n````",
        "    $$a$$",
        "---\ntitle: $$a$$\n---",
        "x <!-- $a$\n\n$$b$$ -->",
        "<pre>\n$$a$$\n</pre>",
        "% $$a$$",
        "```{include} other.md\n```",
    ],
)
def test_code_and_comments_are_skipped(text):
    assert read_document(text, "markdown") == []


def test_scopes_and_macros():
    text = "Title\n===\n\\newcommand{\\f}[1]{{#1}\n$x$}\n\n:::{slip} Oops\n$a$\n:::\n## Next"
    assert read_document(text, "markdown") == [
        Heading(1),
        Macros("\\newcommand{\\f}[1]{{#1}\n$x$}", 3),
        Enter(),
        Math("a", 7, False),
        Leave(),
        Heading(2),
    ]


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}"])
@pytest.mark.parametrize(("format", "heading"), [("markdown", "# B"), ("tex", r"\section{B}")])
def test_an_unclosed_display_is_reported_and_reading_goes_on(opener, format, heading):
    first, _, last = read_document(f"\n{opener}\na = b\n\n{heading}\n$$c$$", format)
    assert first == Unreadable(f"{opener} is never closed", 2)
    assert last == Math("c", 6, True)


def test_tex():
    text = r"""\documentclass{article}
\def\R{\mathbb{R}} \DeclareMathOperator*{\tr}{tr} % $$
\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}}
\begin{document} \input{other}
\section*{A} 5\% of \$3 \verb|$| $a$ \\[2pt]
\begin{verbatim}
$$ x $$
\end{verbatim}
\be b % \end{equation}
\ee
\end{document}
$$"""
    assert read_document(text, "tex") == [
        Macros(r"\def\R{\mathbb{R}}", 2),
        Macros(r"\DeclareMathOperator*{\tr}{tr}", 2),
        Heading(3),
        Math("a", 5, False),
        Math("\\begin{equation} b % \\end{equation}\n\\end{equation}", 9, True),
    ]


def test_notebook_lines_are_lines_of_the_file():
    cells = [
        nbformat.v4.new_code_cell("'$$x$$'"),
        nbformat.v4.new_markdown_cell("---\n$first$\n\n---"),
        nbformat.v4.new_markdown_cell("Étape\n\n$$\nsecond\n$$"),
    ]
    text = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    found = formulas(text, "notebook")
    assert [tex for tex, _, _ in found] == ["first", "second"]
    assert all(tex in text.split("\n")[line - 1] for tex, line, _ in found)
    assert formulas(json.dumps(json.loads(text)), "notebook") == [
        ("first", 2, False),
        ("second", 8, True),
    ]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 4, "cells": [1]}', "[" * 10**5])
def test_a_broken_notebook_is_unreadable(text):
    (event,) = read_document(text, "notebook")
    assert "not a Jupyter notebook" in event.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a" * (MAX_CHARACTERS + 1), "split it"),
        (">" * 500 + "$$a$$", "nested"),
        (":::{note}\n" * 500 + "$$a$$", "nested"),
    ],
    ids=["long", "quotes", "directives"],
)
def test_limits_are_reported(text, words):
    assert words in read_document(text, "markdown")[0].message


PIECES = r"$ $$ \[ \] \( \\[ ` ``` ::: {math} {slip} > - # \def \a { } % <!-- --- \begin{align}"


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", "\n", " ", "\t", "a", "1"])).map("".join),
    st.sampled_from(["markdown", "tex"]),
)
def test_any_text_is_read_within_its_lines(text, format):
    for event in read_document(text, format):
        assert 1 <= getattr(event, "line", 1) <= text.count("\n") + 2
