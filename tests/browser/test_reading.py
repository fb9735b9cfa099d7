"""What a reader does: search, follow links, unfold, copy, print, move a figure."""

from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.tools import PAGES, SITE, UNFOLD

HTML = {name: (SITE / name).read_text("utf-8") for name in PAGES}


def pages_with(markup):
    found = [name for name in PAGES if markup in HTML[name]]
    assert found, markup
    return found


@pytest.mark.parametrize("served", [False, True], ids=["file", "sub-path"])
@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("2.87", "eq-2-87"),
        ("(2.44)", "eq-2-44"),
        ("c.7", "eq-c-7"),
        ("exercise 2.44", "ex-2-44"),
        ("Ex. 2.44", "ex-2-44"),
    ],
)
def test_a_number_leads_to_its_place(visit, hosted, served, query, anchor):
    page = visit(f"search.html?q={quote(query)}", root=served and hosted)
    page.locator("ul.search a").first.click()
    expect(page.locator(f"#{anchor}")).to_be_in_viewport()
    assert urlsplit(page.url).fragment == anchor


def test_a_word_typed_in_the_box_leads_to_its_heading(visit):
    page = visit("index.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("Woodbury\n")
    page.locator("ul.search a").first.click()
    page.wait_for_url(lambda url: "search.html" not in url)
    anchor = urlsplit(page.url).fragment
    heading = page.locator(f"#{anchor} > :is(h2, h3)" if anchor else "article h1").first
    expect(heading).to_contain_text("Woodbury")


def test_a_link_unfolds_its_slip(visit):
    page = visit(pages_with("listing-slips")[0])
    page.locator(".listing-slips a").first.click()
    expect(page.locator(".slip:target > .content")).to_be_visible()


def test_the_keyboard_unfolds_a_solution(visit):
    solution = visit(pages_with("folded-solution")[0]).locator(".folded-solution").first
    expect(solution.locator("> .content")).to_be_hidden()
    solution.locator("> summary").press("Enter")
    expect(solution.locator("> .content")).to_be_visible()


def test_the_keyboard_copies_latex(visit, hosted):
    permissions = ["clipboard-read", "clipboard-write"]
    page = visit(pages_with("folded-solution")[0], root=hosted, permissions=permissions)
    display = page.locator(".display:visible").first
    display.get_by_role("button").press("Enter")
    expect(display.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == display.get_attribute("data-tex")


def test_printing_unfolds_everything(visit):
    page = visit(pages_with("folded-solution")[0], java_script_enabled=False)
    shown = "[...document.querySelectorAll('.folded > .content')].map(e => e.checkVisibility())"
    assert not any(page.evaluate(shown))
    page.emulate_media(media="print")
    assert all(page.evaluate(shown))


def test_formulas_are_set_without_javascript(visit):
    page = visit(pages_with("<mfrac")[0], java_script_enabled=False)
    page.evaluate(UNFOLD)
    parts = page.locator("article mfrac").first.locator("> *").all()
    above, below = (part.bounding_box() for part in parts)
    assert above["y"] + above["height"] <= below["y"]
    assert page.evaluate(
        "[...document.fonts].some(f => /Math/.test(f.family) && f.status == 'loaded')"
    )


def test_figures_move_and_show_one_frame_without_javascript(visit):
    for name in pages_with('class="movable"'):
        for figure in visit(name, java_script_enabled=False).locator(".movable").all():
            expect(figure.locator("img:visible")).to_have_count(1)
        for figure in visit(name).locator(".movable").all():
            for key, frame in [
                ("Home", figure.locator("img").first),
                ("End", figure.locator("img").last),
            ]:
                for slider in figure.get_by_role("slider").all():
                    slider.press(key)
                expect(frame).to_be_visible()
                expect(figure.locator("img:visible")).to_have_count(1)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_figures_follow_the_theme(visit, theme):
    figure = visit(pages_with("plot dark-light")[0], color_scheme=theme).locator("img.plot").first
    style = figure.evaluate(
        "e => [getComputedStyle(e).filter, getComputedStyle(e).backgroundColor]"
    )
    assert ("invert" in style[0], style[1]) == (theme == "dark", "rgba(0, 0, 0, 0)")


def test_the_download_button_gives_a_notebook(visit, hosted):
    page = visit(pages_with("plot dark-light")[0], root=hosted)
    page.get_by_role("button", name="Download this page").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".ipynb").click()
    assert '"cell_type": "code"' in download.value.path().read_text("utf-8")
