"""Figures that a reader can move, in a notebook or on a page, with no kernel running.

Every frame is drawn beforehand, and a slider only chooses which one shows.
"""

import io
import itertools
import json
import math
from base64 import b64encode
from collections.abc import Callable, Iterable
from html import escape
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

__all__ = ["MovableFigure", "Slider", "movable"]

_MAX_FRAMES = 200

# Inline, so that the same HTML works wherever it is pasted.
_ON_INPUT = (
    "let frame = 0;"
    "for (const slider of this.querySelectorAll('input')) {"
    "frame = frame * (+slider.max + 1) + +slider.value;"
    "const text = JSON.parse(slider.dataset.values)[slider.value];"
    "slider.nextElementSibling.textContent = text;"
    "slider.setAttribute('aria-valuetext', text);"
    "}"
    "this.querySelectorAll('img').forEach((image, index) => {"
    "image.style.display = index === frame ? '' : 'none';"
    "});"
)


class Slider:
    """One control of a movable figure.

    Args:
        label: Plain text shown beside the slider.
        values: The values that it steps through.
        start: The figure opens at the value nearest to this one; by default, in the middle.

    >>> Slider("Tosses", [0, 1, 10, 100], start=10).position
    2
    """

    def __init__(self, label: str, values: Iterable[Any], *, start: Any = None) -> None:
        self.label = label
        self.values = tuple(values)
        if len(self.values) < 2:
            raise ValueError(f"values must hold two or more, not {len(self.values)}")
        if start is None:
            self.position = len(self.values) // 2
        elif isinstance(start, Real):
            self.position = int(np.argmin(np.abs(np.subtract(self.values, float(start)))))
        elif start in self.values:
            self.position = self.values.index(start)
        else:
            raise ValueError(f"start must be a number or one of values, not {start!r}")

    def _html(self) -> str:
        texts = [_in_words(value) for value in self.values]
        shown = escape(texts[self.position])
        return (
            f"<label><span>{escape(self.label)}</span> "
            f'<input type="range" min="0" max="{len(texts) - 1}" value="{self.position}" '
            f'autocomplete="off" aria-valuetext="{shown}" '
            f'data-values="{escape(json.dumps(texts))}">'
            f' <span aria-hidden="true">{shown}</span></label> '
        )


def _in_words(value: Any) -> str:
    if not isinstance(value, float | np.floating):
        return str(value)
    digits = f"{value:.0f}" if 100 <= abs(float(value)) < 1e7 else f"{value:.3g}"
    return digits.replace("-", "\N{MINUS SIGN}")


class MovableFigure:
    """What :func:`movable` returns. It shows itself as the last expression of a cell."""

    def __init__(self, html: str, still: bytes, alt: str) -> None:
        self._html, self._still, self._alt = html, still, alt

    def __repr__(self) -> str:
        return f"<MovableFigure: {self._alt}>"

    def _repr_html_(self) -> str:
        return self._html

    def _repr_png_(self) -> bytes:
        return self._still


def _render(draw: Callable[..., object], values: Iterable[Any], format: str) -> bytes:
    before = set(plt.get_fignums())
    try:
        draw(*values)
        if len(set(plt.get_fignums()) - before) != 1:
            raise ValueError("draw must make one new figure, as plt.subplots() does")
        image = io.BytesIO()
        plt.gcf().savefig(image, format=format)
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
    return image.getvalue()


def movable(draw: Callable[..., object], *sliders: Slider, alt: str) -> MovableFigure:
    """Draw a figure for every setting of some sliders.

    Args:
        draw: Takes one value from each slider and draws one new pyplot figure. It should fix
            the limits of its axes, so that only the data move.
        sliders: One or more, with at most 200 settings between them.
        alt: What the figure shows, for a reader who cannot see it.

    >>> def draw(slope):
    ...     plt.subplots()[1].plot([0, 1], [0, slope])
    >>> movable(draw, Slider("Slope", [-1, 1]), alt="A line through the origin")
    <MovableFigure: A line through the origin>
    """
    if not sliders or not all(isinstance(slider, Slider) for slider in sliders):
        raise TypeError("sliders must be one or more Slider objects")
    if not alt.strip():
        raise ValueError("alt must describe the figure")
    shape = [len(slider.values) for slider in sliders]
    if math.prod(shape) > _MAX_FRAMES:
        raise ValueError(f"sliders have {math.prod(shape)} settings; the limit is {_MAX_FRAMES}")
    settings = list(itertools.product(*(slider.values for slider in sliders)))
    first = int(np.ravel_multi_index([slider.position for slider in sliders], shape))
    frames = "".join(
        f'<img class="plot dark-light" alt="{escape(alt)}" '
        f'style="{"" if index == first else "display:none"}" '
        f'src="data:image/svg+xml;base64,{b64encode(_render(draw, values, "svg")).decode()}">'
        for index, values in enumerate(settings)
    )
    controls = "".join(slider._html() for slider in sliders)
    html = (
        f'<div class="movable" oninput="{escape(_ON_INPUT)}">{frames}'
        f'<div class="sliders">{controls}</div></div>'
    )
    return MovableFigure(html, _render(draw, settings[first], "png"), alt)
