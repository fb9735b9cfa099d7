"""What the markup becomes, on a small book."""

import re
import sys

import nbformat
import pytest

from prml_companion.check import check_file
from tests.book.checkout import Checkout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("site"))
    status, output = checkout.make("html")
    assert status == 0, output
    return checkout


def test_each_checked_row_has_its_mark(site):
    chain = site.page("algebra").find(id="eq-2-87").find_parent(class_="chain")
    marks = [line.select(".verdict") for line in chain.select(".line")]
    assert [len(found) for found in marks] == [1, 0, 1, 1]  # the second runs on into the third
    assert marks[0][0]["aria-label"] == "Checked"


def test_a_line_after_a_cell_has_its_mark(site):
    assert len(site.page("figures").select(".holds .verdict")) == 1


def test_a_slip_is_folded_and_prints_its_counter_example(site):
    slip = site.page("algebra").find("details", id="square-without-cross-term")
    (verdict,) = check_file(site.root / "book" / "algebra.md").refuted
    assert not slip.has_attr("open")
    remark = slip.select_one(".refuted .remark")
    assert re.findall(r"[\d.]+", remark.text) == re.findall(r"[\d.]+", verdict.message) != []
    assert [symbol.text for symbol in remark("math")] == ["a=", "b="]


def test_the_latex_to_copy_keeps_its_lines(site):
    tex = site.page("algebra").select_one(".slip .display")["data-tex"]
    assert tex.endswith("% check: refute\n\\end{aligned}")


def test_an_exemption_shows_its_reason_as_text(site):
    remark = site.page("algebra").select_one(".exempt .remark")
    assert remark.text == "Not checked: true only of close <b>numbers</b>"


def test_numbers_link_to_their_places(site):
    links = {a.text: a["href"] for a in site.page("index").select("p a")}
    assert links == {
        "(2.289)": "algebra.html#eq-2-289",
        "Exercise\xa02.44": "algebra.html#ex-2-44",
        "the slip": "algebra.html#square-without-cross-term",
        "a page’s name, n": "algebra.html#algebra",
    }
    assert site.page("algebra").select_one(".reason a")["href"] == "#eq-2-1"


def test_an_anchor_keeps_its_id_from_a_heading_of_the_same_words(site):
    page = site.page("algebra")
    assert page.find(id="squares").h2.text.startswith("The square of a sum")
    assert len(page.find_all(id="squares")) == 1


def test_the_lists_are_in_order_of_number(site):
    page = site.page("lists")
    numbers = [link.text for link in page.select(".listing-equations a")]
    assert numbers == ["2.1", "2.2", "2.3", "2.44", "2.87", "2.289"]
    assert page.select_one(".listing-exercises a")["href"] == "algebra.html#ex-2-44"
    assert page.select_one(".listing-slips a math")
    assert [cell.text for cell in page.select(".listing-checks td")[-3:]] == ["8", "1", "1"]


def test_values_are_plain_and_figures_described(site):
    page = site.page("figures")
    assert "starts at −1.0, and a third is 0.33." in page.text
    assert page.figure.img["alt"] == "A parabola through the origin."


def test_a_notebook_is_plain_markdown(site):
    (cell,) = nbformat.read(site.html / "_sources" / "algebra.ipynb", 4).cells
    for markup in ":::", "{prml", ")=\n", r"\tag", ":name:":
        assert markup not in cell.source
    assert r"a^2 + b^2 && \textbf{wrong}" in cell.source
    assert r"\text{expand, as in (2.1), with }-b\text{ for } b" in cell.source


def test_a_notebook_runs_and_keeps_its_numbers(site):
    path = site.html / "_sources" / "figures.ipynb"
    status, output = site.run(sys.executable, "-m", "jupyter", "execute", "--inplace", path)
    assert status == 0, output
    cells = nbformat.read(path, 4).cells
    assert "a third is 0.33" in cells[-2].source
    assert 'type="range"' in cells[-1].outputs[0].data["text/html"]
