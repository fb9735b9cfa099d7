"""Generate notes whose displayed relations are known by construction, and are all true.

Each displayed relation sign is followed by a flag, which a test finds and then removes. A
``CLAIM`` must be judged. A ``CONDITION`` may be assumed instead.
"""

import json

from hypothesis import strategies as st

CLAIM, CONDITION = "§", "¶"

MACROS = r"""\newcommand{\shown}[1]{\begin{equation}#1\end{equation}}
\newenvironment{steps}{\begin{align*}}{\end{align*}}
\newcommand{\be}{\begin{equation}}
\def\ee{\end{equation}}
\newcommand{\same}{=}
\newcommand{\is}[2]{#1 = #2}
"""

SIGNS = ["=", "=", "=", r"\le", "≤", r"\same", r"\overset{(1)}{=}"]
IFS = ["if", "für", "si", "если", "ただし"]
OTHER_WORDS = [
    *("since", "and so", "where", "by the rule that"),
    *("weil", "also gilt", "wobei"),
    *("car", "d'où"),
    *("так как", "где"),
    *("なぜなら", "よって"),
    *("因为", "其中", "所以"),
]
# WORDS and ASIDE stand for some words and a relation.
COMMENTARY = [
    r" \quad \text{WORDS } ASIDE",
    r", \qquad \mbox{WORDS}\ ASIDE",
    r" \quad \text{WORDS $ASIDE$}",
    r" \quad \text{(WORDS \(ASIDE\))}",
    r" \quad (\text{WORDS } ASIDE)",
    r" \quad (\because ASIDE)",
]
IN_BRACKETS = [
    r" \qquad (ASIDE)",
    r" \quad \left[ ASIDE \right]",
]
REASONS = [r" && ASIDE", r" && \text{WORDS } ASIDE", r" && \text{WORDS $ASIDE$}", r" && (ASIDE)"]
# A relation that is part of an expression gets no record.
ZEROS = ["", "", "", r" + \sum_{j=1}^{2} 0", r" + \sum_{1 \le j \le 2} 0"]


def environment(name, argument=""):
    return f"\\begin{{{name}}}{argument}\nBODY\n\\end{{{name}}}"


# Each wrapper, and how a row is aligned in it. None is for those that hold one row.
ANYWHERE = [
    ("$$ BODY $$", None),
    ("$$\nBODY\n$$", None),
    (r"\[ BODY \]", None),
    ("$BODY$", None),
    (r"\(BODY\)", None),
    (r"$$ \boxed{BODY} $$", None),
    (environment("equation"), None),
    (environment("displaymath"), None),
    (environment("multline*"), None),
    (environment("gather"), "%s"),
    (environment("align*"), "&%s"),
    (environment("alignat", "{2}"), "&%s"),
    (environment("eqnarray"), "&%s&"),
    (f"$$\n{environment('aligned')}\n$$", "&%s"),
    (environment("equation").replace("BODY", environment("split")), "&%s"),
    (f"\\[\n\\boxed{{{environment('aligned')}}}\n\\]", "&%s"),
    (f"$$\n{environment('cases')}\n$$", "%s"),
    (f"$$\n\\left\\{{ {environment('array', '{l}')} \\right.\n$$", "%s"),
    (f"$$\n\\left\\{{ {environment('aligned')} \\right.\n$$", "&%s"),
]
ANYWHERE += [(r"\shown{BODY}", None), ("\\be\nBODY\n\\ee", None), (environment("steps"), "&%s")]
IN_MARKDOWN = [
    ("```math\nBODY\n```", None),
    ("```{math}\n:label: one\n\nBODY\n```", "&%s"),
    (":::{math}\nBODY\n:::", None),
]


def indented(first, rest):
    return lambda text: first + text.replace("\n", "\n" + rest)


MARKDOWN_NESTS = [
    indented("> ", "> "),
    indented("- An item.\n\n  ", "  "),
    indented("1. An item.\n\n    ", "    "),
    indented('!!! note "A title"\n\n    ', "    "),
    indented("??? tip\n    Some words.\n\n    ", "    "),
    lambda text: f"{fence(text, ':')}{{note}}\n{text}\n{fence(text, ':')}",
    lambda text: f"{fence(text, '`')}{{admonition}} A title\n{text}\n{fence(text, '`')}",
    lambda text: f"<details>\n\n{text}\n\n</details>",
]
TEX_NESTS = [
    indented("    ", "    "),
    lambda text: environment("itemize").replace("BODY", f"\\item An item.\n\n{text}\n"),
    lambda text: environment("proof").replace("BODY", f"\n{text}\n"),
]


def fence(text, character):
    """One that is longer than any inside the text."""
    return character * next(count for count in range(3, 99) if character * count not in text)


@st.composite
def relations(draw, flag, aligned="%s", continues=False):
    sign = draw(st.sampled_from(SIGNS + [r"\equiv"] * (flag == CLAIM)))
    zero = draw(st.sampled_from(ZEROS))
    left = "" if continues else "a + 2b"
    if left and aligned == "%s" and draw(st.integers(0, 7)) == 7:
        return rf"\is{{{left}}}{{{flag}2b + a}}"
    return f"{left} {aligned % sign} {flag}2b + a{zero}"


@st.composite
def rows(draw, aligned, continues):
    row = draw(relations(CLAIM, aligned, continues))
    if draw(st.integers(0, 4)) == 4:
        row = row.replace("a + 2b", rf"a + \underbrace{{(b + b)}}_{{= {CLAIM}2b}}")
    if draw(st.booleans()):
        row += draw(relations(CLAIM, continues=True))
    if draw(st.booleans()):
        comments = COMMENTARY + IN_BRACKETS + REASONS * (aligned == "&%s")
        comment = draw(st.sampled_from(comments))
        words = draw(st.sampled_from(IFS + OTHER_WORDS))
        is_bracketed = comment in IN_BRACKETS or comment.endswith("(ASIDE)")
        is_condition = is_bracketed or (words in IFS and "WORDS" in comment)
        aside = draw(relations(CONDITION if is_condition else CLAIM))
        row += comment.replace("WORDS", words).replace("ASIDE", aside)
    return row


@st.composite
def displays(draw, is_tex):
    wrapper, aligned = draw(st.sampled_from(ANYWHERE + ([] if is_tex else IN_MARKDOWN)))
    count = draw(st.integers(1, 3)) if aligned else 1
    body = [draw(rows(aligned or "%s", k > 0 and draw(st.booleans()))) for k in range(count)]
    text = wrapper.replace("BODY", " \\\\\n".join(body))
    for nest in draw(
        st.lists(st.sampled_from(TEX_NESTS if is_tex else MARKDOWN_NESTS), max_size=2)
    ):
        text = nest(text)
    return text


@st.composite
def notes(draw):
    """A note with its flags, and its format."""
    format = draw(st.sampled_from(["markdown", "tex", "notebook"]))
    parts = [MACROS, "Let $a, b > 0$."]
    for display in draw(st.lists(displays(format == "tex"), min_size=1, max_size=2)):
        parts.append(f"Note that $a + b = b + a$ is not displayed.\n\n{display}\n\nThat is all.")
    if format != "notebook":
        return "\n\n".join(parts) + "\n", format
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": part.splitlines(keepends=True)}
        for part in parts
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False), format
