"""Faults fail the build, naming page and line, in a rebuild as in a clean build."""

import re
import sys

import pytest

from tests.book.checkout import Checkout


@pytest.fixture
def checkout(tmp_path):
    """The small book with nothing to execute."""
    checkout = Checkout(tmp_path)
    (tmp_path / "book" / "figures.md").write_text("# Figures\n")
    return checkout


def test_one_flipped_sign_fails_both_commands_at_its_line(checkout):
    line = checkout.edit("algebra.md", "&= a^2 - b^2", "&= a^2 + b^2")
    for target in "html", "html", "test":  # the page is not forgotten once it has been read
        status, output = checkout.make(target)
        assert status != 0
        assert re.search(rf"algebra\.md:{line}:(\d+:| WARNING:)? fails", output), output


def test_removing_an_anchor_breaks_the_unchanged_page_that_links_to_it(checkout):
    assert checkout.make("html")[0] == 0
    checkout.edit("algebra.md", "{2.289, C.7}", "{C.7}")
    status, output = checkout.make("html")
    assert status != 0
    assert "index.md:3: WARNING: undefined label: 'eq-2-289'" in output


def test_a_change_to_the_library_runs_the_cells_again(checkout):
    module = checkout.root / "prml_companion" / "answer.py"
    (checkout.root / "book" / "figures.md").write_text(
        "# Figures\n\n```{code-cell}\nimport prml_companion.answer\n```\n"
    )
    for word in "before", "afterwards":
        module.write_text(f"print({word!r})")
        assert checkout.make("html")[0] == 0
        assert word in checkout.page("figures").text
    assert "0 added, 0 changed, 0 removed" in checkout.make("html")[1]


#: Some markup, the line within it that is at fault, and what the build says.
FAULTS = [
    ("```{code-cell}\nimport matplotlib.pyplot as plt\nplt.plot([1]);\n```", 0, "needs alt text"),
    (r"Let $a > 0$ and $\nosuch$.", 0, "bad TeX"),
    ("$$\n\\begin{aligned}\na &= a \\\\\n&= \\nosuch\n\\end{aligned}\n$$", 3, "bad TeX"),
    ("$$\na = undeclared\n$$", 1, "unchecked"),
    ("$$\na = a \\tag{2.87}\n$$", 1, "(2.87 already has a place|duplicate label)"),
    ("$$\na = a \\tag{*}\n$$", 1, "takes PRML's numbers"),
    ("$$\na = a && \\text{by (2.299)}\n$$", 1, "undefined label: 'eq-2-299'"),
    ("See [nothing](#nowhere).", 0, "nowhere"),
    (":::{slip} True\n:name: true\n:kind: step\n\nWords alone.\n:::", 0, "no refuted row"),
    (":::{slip} Nameless\nWords.\n:::", 0, "needs :name:"),
    ("```{code-cell}\n1 / 0\n```", 0, "this cell fails"),
]


def test_each_fault_is_named_with_its_line(checkout):
    text, expected = "# Faults\n\n", []
    for markup, offset, message in FAULTS:
        line = text.count("\n") + 1 + offset
        expected.append(rf"figures\.md:{line}: (WARNING|ERROR): .*{message}")
        text += markup + "\n\n"
    (checkout.root / "book" / "figures.md").write_text(text)
    status, output = checkout.make("html")
    assert status != 0
    assert [pattern for pattern in expected if not re.search(pattern, output)] == [], output


def test_unreadable_cell_options_are_named(checkout):
    checkout.edit("figures.md", "# Figures", "# Figures\n\n```{code-cell}\n:alt: a: b\n\n1\n```")
    status, output = checkout.make("html")
    assert status != 0
    assert "figures.md: WARNING: Code cell 1 at line 3 could not be read" in output


def test_the_preview_judges_one_page_alone(checkout):
    line = checkout.edit("index.md", "It uses", r"$\nosuch$ uses")
    status, output = checkout.run(sys.executable, "-m", "book._ext.preview", "book/index.md")
    assert status == 1
    assert re.findall(r"index\.md:(\d+): WARNING", output) == [str(line)]
    assert "eq-2-289" in output
