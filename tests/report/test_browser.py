"""The pages as a reader uses them, in Chromium."""

import re
import struct

import pytest

MARKS = """() => Object.fromEntries([...document.querySelectorAll('.chart')].map(chart => [
    chart.ariaLabel,
    [...chart.querySelectorAll('.js-line, .point, .hm image')].filter(mark => mark.getBBox().width > 0).length,
]))"""
SPAN = "chart => chart._fullLayout.xaxis._rl[1] - chart._fullLayout.xaxis._rl[0]"
COLOURS = "chart => [getComputedStyle(document.body).backgroundColor, chart._fullLayout.paper_bgcolor]"
PROFIT = "figure:has([aria-label='Return after costs'])"


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    result.save(folder := tmp_path_factory.mktemp("run"))
    return folder


@pytest.fixture(scope="module")
def phone(folder, visit):
    return visit(folder / "report.html", phone=True, unfolded=True)


@pytest.fixture(scope="module")
def desktop(folder, visit):
    return visit(folder / "report.html")


def assert_whole(seen, result, folder):
    marks = seen.tab.evaluate(MARKS)
    assert list(marks) == list(result.figures)
    assert [title for title, count in marks.items() if not count] == []
    assert (seen.errors, seen.requests) == ([], [(folder / "report.html").as_uri()])
    assert seen.tab.evaluate("() => document.documentElement.scrollWidth") == 360


def swipe(tab, x, y, across, down):
    session = tab.context.new_cdp_session(tab)
    for kind, share in ("touchStart", 0), ("touchMove", 0.3), ("touchMove", 0.6), ("touchMove", 1):
        point = {"x": x + share * across, "y": y + share * down}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def in_view(tab):
    chart = tab.locator(f"{PROFIT} .chart")
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    return chart, chart.locator(".nsewdrag").first.bounding_box()


def test_on_a_phone_every_chart_is_drawn_with_no_error_request_or_overflow(phone, result, folder):
    assert_whole(phone, result, folder)


@pytest.mark.parametrize("kind", ["forecast", "screen", "strategies"])
def test_so_are_those_of_the_other_pages(kind, others, visit, tmp_path):
    (shown := getattr(others, kind)).save(tmp_path)
    assert shown.figures
    assert_whole(visit(tmp_path / "report.html", phone=True, unfolded=True), shown, tmp_path)


def test_a_phone_shows_the_return_and_the_drawdown_without_scrolling_sideways(phone):
    for header in "return", "worst drawdown":
        box = phone.tab.get_by_role("columnheader", name=header, exact=True).bounding_box()
        assert box["x"] + box["width"] <= 360


def test_a_sideways_swipe_zooms_and_an_upright_one_scrolls(phone):
    chart, box = in_view(phone.tab)
    whole, x, y = chart.evaluate(SPAN), box["x"] + 30, box["y"] + 100
    swipe(phone.tab, x, y, box["width"] / 3, 0)
    phone.tab.locator(f"{PROFIT} .whole").wait_for()
    assert chart.evaluate(SPAN) == pytest.approx(whole / 3, rel=0.05)
    phone.tab.locator(f"{PROFIT} .whole").click()
    phone.tab.locator(f"{PROFIT} .whole").wait_for(state="hidden")

    before = phone.tab.evaluate("scrollY")
    swipe(phone.tab, x, y + 80, 0, -150)
    phone.tab.wait_for_function("before => scrollY > before + 50", arg=before)
    assert chart.evaluate(SPAN) == whole


def test_the_theme_follows_the_system_and_the_button(phone, desktop):
    light, dark = ["rgb(255, 255, 255)", "#ffffff"], ["rgb(20, 25, 31)", "#14191f"]
    assert phone.tab.locator(".chart").first.evaluate(COLOURS) == dark
    assert desktop.tab.locator(".chart").first.evaluate(COLOURS) == light
    desktop.tab.get_by_text("Light or dark").click()
    desktop.tab.wait_for_function("() => [...document.querySelectorAll('main > * > figure .chart')].every(c => c.dark)")
    assert desktop.tab.locator(".chart").first.evaluate(COLOURS) == dark


def test_every_line_is_named_and_returns_and_drawdowns_move_together(desktop, result):
    chart, box = in_view(desktop.tab)
    traded = result.scores.index[result.scores.turnover > 0]
    assert set(chart.locator(".legendtext").all_text_contents()) == {*traded, "buy-and-hold"}
    assert chart.evaluate("chart => Object.keys(chart._fullLayout._plots).sort()") == ["xy", "xy2"]  # one time axis
    chart.locator(".legendtoggle").first.click()
    desktop.tab.wait_for_function("c => c.data.some(line => line.visible === 'legendonly')", arg=chart.element_handle())
    hidden = chart.evaluate("chart => chart._fullData.filter(l => l.visible !== true).map(l => [l.name, l.yaxis])")
    best = result.scores.total_return.idxmax()
    assert hidden == [[best, "y"], [best, "y2"]]

    start = chart.locator(".scatterlayer .js-line").first.evaluate("line => line.getBoundingClientRect().toJSON()")
    desktop.tab.mouse.move(box["x"] + 20, min(start["bottom"], box["y"] + box["height"]) - 15)
    chart.locator(".hovertext").wait_for()
    hover = " ".join(chart.locator(".hovertext .line").all_text_contents())
    assert re.fullmatch(r"\w{3} \d\d? \w{3} \d{4} [\w-]+: \W?[\d.]{1,6}%", hover)


def test_a_chart_is_saved_at_the_size_of_a_slide(desktop):
    with desktop.tab.expect_download() as saving:
        desktop.tab.get_by_text("Save image").first.click()
    assert struct.unpack(">II", saving.value.path().read_bytes()[16:24]) == (1920, 1080)
    assert desktop.errors == []
