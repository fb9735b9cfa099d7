"""Everything that the book promises has a place in it."""

import re
from collections import Counter

import pytest

import prml_companion
from book._ext.numbers import exercise_anchor
from tests.book.sources import BOOK, CONTENTS, EQUATIONS, EXERCISES, PAGES, markup

TEXT = "\n".join(map(markup, PAGES))
EXERCISE = re.compile(r"(?ms)^(:{4,})\{exercise\} (\S+)$(.*?)^\1$")


def test_the_lists_are_whole():
    assert len(set(CONTENTS["derivations"])) == 104
    assert len({name for names in CONTENTS["corrections"].values() for name in names}) == 58


def test_every_derivation_has_an_anchor():
    anchors = {*re.findall(r"(?m)^\((\S+)\)=$", TEXT), *re.findall(r"(?m)^:name: (\S+)", TEXT)}
    anchors |= {exercise_anchor(number) for _, number, _ in EXERCISE.findall(TEXT)}
    assert [name for name in CONTENTS["derivations"] if name not in anchors] == []


@pytest.mark.parametrize("kind", CONTENTS["corrections"])
def test_every_correction_is_a_slip_of_its_kind(kind):
    blocks = re.findall(r"(?m)^:{3,}\{slip\}.*\n((?::\w+:.*\n)+)", TEXT)
    slips = [dict(re.findall(r":(\w+): *(\S+)", options)) for options in blocks]
    names = {slip["name"] for slip in slips if slip["kind"] == kind}
    assert [name for name in CONTENTS["corrections"][kind] if name not in names] == []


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


def test_every_public_name_is_in_the_reference():
    reference = "".join(page.read_text("utf-8") for page in BOOK.glob("manual/api*.md"))
    documented = set(re.findall(r"\.\. (?:auto\w+|module):: (?:\S+\.)?(\w+)", reference))
    public = {*prml_companion.__all__, *prml_companion.check.__all__}
    assert public - documented == set()
