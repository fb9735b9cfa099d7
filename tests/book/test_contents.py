"""Everything that the book promises has a place in it."""

import re
from collections import Counter

import pytest

import prml_companion
from book._ext.numbers import exercise_anchor
from tests.book.sources import BOOK, CONTENTS, EQUATIONS, EXERCISES, PAGES, markup

TEXT = "\n".join(map(markup, PAGES))
EXERCISE = re.compile(r"(?ms)^(:{4,})\{exercise\} (\S+)$(.*?)^\1$")
SLIPS = [
    dict(re.findall(r":(\w+): *(\S+)", options))
    for options in re.findall(r"(?m)^:{3,}\{slip\}.*\n((?::\w+:.*\n)+)", TEXT)
]


def test_every_derivation_has_an_anchor():
    assert len(set(CONTENTS["derivations"])) == 104
    anchors = {*re.findall(r"(?m)^\((\S+)\)=$", TEXT), *re.findall(r"(?m)^:name: (\S+)", TEXT)}
    anchors |= {exercise_anchor(number) for _, number, _ in EXERCISE.findall(TEXT)}
    assert [name for name in CONTENTS["derivations"] if name not in anchors] == []


def test_the_list_of_corrections_is_whole():
    listed = [(kind, name) for kind, names in CONTENTS["corrections"].items() for name in names]
    found = [(slip["kind"], slip["name"]) for slip in SLIPS if slip.get("source") != "prml"]
    assert sorted(listed) == sorted(found)


def test_every_exercise_has_a_hint_and_a_solution():
    bodies = {number: body for _, number, body in EXERCISE.findall(TEXT)}
    complete = {n for n, body in bodies.items() if "{hint}" in body and "{solution}" in body}
    assert [number for number in EXERCISES if number not in complete] == []


def test_every_equation_has_one_place():
    tags = re.findall(r"(?:\\tag\{|\{prml-here\}`)([^}`]*)", TEXT)
    places = Counter(number.strip() for tag in tags for number in tag.split(","))
    assert {number: places[number] for number in EQUATIONS if places[number] != 1} == {}


def test_three_figures_move():
    assert sum("movable(" in page.read_text("utf-8") for page in PAGES) >= 3


def test_the_reference_lists_the_public_names_and_no_others():
    reference = "".join(page.read_text("utf-8") for page in BOOK.glob("manual/api*.md"))
    documented = set(re.findall(r"\.\. (?:auto\w+|module):: (?:\S+\.)?(\w+)", reference))
    assert documented == {*prml_companion.__all__, *prml_companion.check.__all__}


@pytest.mark.parametrize("name", ["datasets", "plotting", "sliders"])
def test_a_module_lists_all_that_it_offers(name):
    """The reference shows a module's ``__all__``."""
    module = getattr(prml_companion, name)
    own = {
        key
        for key, value in vars(module).items()
        if callable(value) and key[0] != "_" and value.__module__.startswith(module.__name__)
    }
    assert own == set(module.__all__)
