import json
from base64 import b64decode

import matplotlib.pyplot as plt
import numpy as np
import pytest
from bs4 import BeautifulSoup

from prml_companion.sliders import Slider, movable


def draw(*values):
    plt.figure().set_gid("frame-" + "-".join(map(str, values)))


def test_frames_run_through_the_last_slider_first_and_one_shows():
    figure = movable(draw, Slider("a", [1, 2], start=2), Slider("b", "xyz", start="x"), alt="A")
    images = BeautifulSoup(figure._repr_html_(), "html.parser").find_all("img")
    names = ["1-x", "1-y", "1-z", "2-x", "2-y", "2-z"]
    for image, name in zip(images, names, strict=True):
        assert f'id="frame-{name}"'.encode() in b64decode(image["src"].partition(",")[2])
        assert (image["style"] == "") == (name == "2-x")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert not plt.get_fignums()


def test_words_stay_text_and_numbers_are_short():
    slider = Slider("<i>", [np.float64(-1 / 3), 15099.2, '"<i>'])
    page = BeautifulSoup(movable(draw, slider, alt='"><i>')._repr_html_(), "html.parser")
    assert page.i is None
    assert json.loads(page.input["data-values"]) == ["−0.333", "15099", '"<i>']


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Slider("a", [1]), "values"),
        (lambda: Slider("a", "xy", start="z"), "start"),
        (lambda: movable(draw, Slider("a", [1, 2]), alt=" "), "alt"),
        (lambda: movable(draw, Slider("a", range(201)), alt="A"), "limit is 200"),
        (lambda: movable(print, Slider("a", [1, 2]), alt="A"), "one new figure"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
