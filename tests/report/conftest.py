import shutil
from types import SimpleNamespace

import pytest

import evofx
from tests.rates import QUICK, patterned

ALL_DRAWN = "() => [...document.querySelectorAll('.chart')].every(chart => chart._fullLayout)"


@pytest.fixture(scope="session")
def result():
    """A contest in which every kind of network has found something."""
    return evofx.evaluate(patterned(strength=0.5).rate, **QUICK)


@pytest.fixture(scope="package")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a file with the network off, unfold its sections and wait for its charts."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(180_000)

    def opened(path, width=1100):
        tab, errors, requests = context.new_page(), [], []
        tab.set_viewport_size({"width": width, "height": 800})
        tab.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(error.message))
        tab.on("request", lambda sent: sent.url.startswith(("data:", "blob:")) or requests.append(sent.url))
        tab.goto(path.as_uri())
        tab.evaluate("() => document.querySelectorAll('details').forEach(part => part.open = true)")
        tab.wait_for_function(ALL_DRAWN)
        return SimpleNamespace(tab=tab, errors=errors, requests=requests)

    yield opened
    context.close()
