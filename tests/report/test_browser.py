MARKS = """() => Object.fromEntries([...document.querySelectorAll('.chart')].map(chart => [
    chart.ariaLabel,
    [...chart.querySelectorAll('.js-line, .point, .hm image')].filter(mark => mark.getBBox().width > 0).length,
]))"""


def test_on_a_phone_every_chart_is_drawn_with_no_error_request_or_overflow(result, visit, tmp_path):
    result.save(tmp_path)
    seen = visit(tmp_path / "report.html", width=360)
    marks = seen.tab.evaluate(MARKS)
    assert list(marks) == list(result.figures)
    assert [title for title, count in marks.items() if not count] == []
    assert seen.errors == []
    assert seen.requests == [(tmp_path / "report.html").as_uri()]
    assert seen.tab.evaluate("() => document.documentElement.scrollWidth") == 360
