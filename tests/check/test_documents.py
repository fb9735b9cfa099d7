"""Formulas are found where a reader sees them, and nowhere else."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check.diagnostics import limits
from prml_companion.check.documents import (
    Enter,
    Heading,
    Leave,
    Macros,
    Math,
    Prose,
    Unreadable,
    read_document,
)


def events(text, format="markdown"):
    return [event for event in read_document(text, format).events if not isinstance(event, Prose)]


def formulas(text, format="markdown"):
    """Each formula as (words, line of the first word, display)."""
    document = read_document(text, format)
    assert not any(isinstance(event, Unreadable) for event in document.events)
    return [
        (
            " ".join(event.tex.split()),
            document.source.line(event.span.end - len(event.tex.lstrip())),
            event.display,
        )
        for event in document.events
        if isinstance(event, Math)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So $$a=b$$ (label) and $ c $.", [("a=b", 1, True), ("c", 1, False)]),
        ("So\n$$\na\n\n+ b\n- c\n=\nd\n$$\n$e$", [("a + b - c = d", 3, True), ("e", 10, False)]),
        ("> So\n> $$\n> a\n>\n> + b\n> $$", [("a + b", 3, True)]),
        ("> $$\na = b\n$$", [("a = b", 2, True)]),
        ("1. So $$\n   a\n+ b\n$$\n2. $c$", [("a + b", 2, True), ("c", 5, True)]),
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
        ("Where $$a=b$$ holds, stop.", [("a=b", 1, False)]),
        ("So\n\n$a=b$.\n\nThen $c$.", [("a=b", 3, True), ("c", 5, False)]),
        ("So\n\n    $$a$$", [("a", 3, True)]),
        ("!!! note\n\n    $$\n    a\n    $$", [("a", 4, True)]),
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
        "---\ntitle: $$a$$\n---",
        "x <!-- $a$\n\n$$b$$ -->",
        "<pre>\n$$a$$\n</pre>",
        "% $$a$$",
        "```{include} other.md\n```",
    ],
)
def test_code_and_comments_are_skipped(text):
    assert events(text) == []


def test_scopes_and_macros():
    text = "Title\n===\n\\newcommand{\\f}[1]{{#1}\n$x$}\n\n:::{slip} Oops\nSo $a$\n:::\n## Next"
    assert events(text) == [
        Heading(1),
        Macros("\\newcommand{\\f}[1]{{#1}\n$x$}", text.index("\\new")),
        Enter(),
        Math("a", text.index("a$"), False),
        Leave(),
        Heading(2),
    ]


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}"])
@pytest.mark.parametrize(("format", "heading"), [("markdown", "# B"), ("tex", r"\section{B}")])
def test_an_unclosed_display_is_reported_and_reading_goes_on(opener, format, heading):
    text = f"\n{opener}\na = b\n\n{heading}\n$$c$$"
    first, _, last = events(text, format)
    assert (first.problem.code, first.problem.span.start) == ("unreadable", 1)
    assert last == Math("c", text.rindex("c"), True)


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
    found = events(text, "tex")
    assert [event.tex for event in found if isinstance(event, Macros)][:2] == [
        r"\def\R{\mathbb{R}}",
        r"\DeclareMathOperator*{\tr}{tr}",
    ]
    assert Heading(3) in found
    inline, display = formulas(text, "tex")
    assert inline == ("a", 5, False)
    assert display == (r"\be b % \end{equation} \ee", 9, True)


def test_notebook_lines_are_lines_of_the_file():
    cells = [
        nbformat.v4.new_code_cell("'$$x$$'"),
        nbformat.v4.new_markdown_cell("---\nSo $first$\n\n---"),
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
    (event,) = events(text, "notebook")
    assert event.problem.code == "unreadable"


@pytest.mark.parametrize(
    "text",
    ["a" * (limits.CHARACTERS + 1), ">" * 500 + "$$a$$", ":::{note}\n" * 500 + "$$a$$"],
    ids=["long", "quotes", "directives"],
)
def test_limits_are_reported(text):
    assert events(text)[0].problem.code == "limit"


def test_prose_is_kept_in_order_without_code():
    found = read_document("Take $a$ to be `hidden` small, so $b$ is too.", "markdown").events
    words = [event.text.split() if isinstance(event, Prose) else event.tex for event in found]
    assert words == [["Take"], "a", ["to", "be", "small,", "so"], "b", ["is", "too."]]


def indented(first, rest):
    return lambda text: first + text.replace("\n", "\n" + rest)


NESTS = {
    "plain": lambda text: text,
    "quote": indented("> ", "> "),
    "list": indented("10. ", "    "),
    "quoted list": indented("> - ", ">   "),
    "tab": indented("-\t", "\t"),
    "directive": lambda text: f"````{{note}} A title\n:class: tip\n\n{text}\n````",
    "admonition": lambda text: "!!! tip\n\n" + indented("    ", "    ")(text),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("format", ["markdown", "notebook"])
@pytest.mark.parametrize("nest", NESTS)
@pytest.mark.parametrize(
    "wrapper", ["$$\n%s\n$$", "\\[ %s \\]", "```math\n%s\n```", "```{math}\n:label: e\n\n%s\n```"]
)
def test_each_character_of_a_formula_is_where_its_offset_says(wrapper, nest, format):
    text = NESTS[nest]("Ünï 二 &amp; $1 &lt; 2$ and $3$:\n\n" + wrapper % "4 + 5\n= 6 &gt; 7")
    if format == "notebook":
        cells = [
            nbformat.v4.new_markdown_cell(cell) for cell in ("Some\nwords", text.lstrip("\ufeff"))
        ]
        text = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    document = read_document(text, format)
    digits = [
        (character, document.source.text[event.start + at])
        for event in document.events
        if isinstance(event, Math)
        for at, character in enumerate(event.tex)
        if character.isdigit()
    ]
    assert digits == list(zip("1234567", "1234567", strict=True))


PIECES = r"$ $$ \[ \] \( \\[ ` ``` ::: {math} {slip} > - # \def \a { } % <!-- --- \begin{align}"


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", "\n", " ", "\t", "a", "1"])).map("".join),
    st.sampled_from(["markdown", "tex"]),
)
def test_the_formulas_of_any_text_are_copies_of_their_source(text, format):
    document = read_document(text, format)
    for math in (event for event in document.events if isinstance(event, Math)):
        written = document.source.text[math.start : math.span.end]
        assert all(own in (" ", other) for own, other in zip(math.tex, written, strict=True))
