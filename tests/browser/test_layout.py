"""Every page fits a phone and a desktop, and is accessible in both themes."""

import pytest

from tests.browser.tools import PAGES, SITE, UNFOLD, npm_package

MEASURE = """async () => {
  document.body.offsetHeight;
  await document.fonts.ready;
  const width = document.documentElement.clientWidth;
  const chains = [...document.querySelectorAll(".chain")];
  const wide = chains.filter(chain => chain.scrollWidth > chain.clientWidth + 1);
  const outside = [...document.querySelectorAll(".reason")].filter(reason => {
    const box = reason.getBoundingClientRect();
    return box.left < 0 || box.right > width;
  });
  return {
    sideways: document.documentElement.scrollWidth - width,
    chains: chains.length,
    wide: wide.map(chain => chain.parentElement.dataset.tex),
    hidden: outside.map(reason => reason.textContent),
  };
}"""


def measure(tab, name):
    tab.goto((SITE / name).as_uri())
    tab.evaluate(UNFOLD)
    return tab.evaluate(MEASURE)


def test_pages_fit_a_phone_and_a_desktop(visit):
    chains, too_wide, faults = 0, [], []
    tabs = [visit("index.html", width=width) for width in (390, 1280)]
    for name in PAGES:
        phone, desktop = (measure(tab, name) for tab in tabs)
        chains += phone["chains"]
        too_wide += phone["wide"]
        found = [phone["sideways"], phone["hidden"], desktop["sideways"], desktop["wide"]]
        faults += [(name, found)] * any(found)
    print(f"{chains - len(too_wide)} of {chains} displays fit a phone")
    assert faults == []
    assert len(too_wide) <= 0.1 * chains and chains, too_wide


SERIOUS = """async () => {
  const { violations } = await axe.run(
    { exclude: ["math"] },  // tens of thousands of elements that hold nothing but symbols
    { resultTypes: ["violations"], preload: false },
  );
  return violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .map(found => [found.id, found.nodes[0].html.slice(0, 200), found.nodes[0].failureSummary]);
}"""


@pytest.mark.parametrize("name", PAGES)
def test_axe_finds_nothing_serious(visit, name):
    """Pages take turns at the four pairs of theme and width."""
    turn = PAGES.index(name)
    theme, width = ["light", "dark"][turn % 2], [1280, 390][turn // 2 % 2]
    page = visit(name, width=width, color_scheme=theme)
    page.evaluate(UNFOLD)
    page.add_script_tag(path=npm_package("axe-core", "4.14") / "axe.min.js")
    assert page.evaluate(SERIOUS) == []
