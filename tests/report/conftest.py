import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import QUICK, patterned, random_walk

ALL_DRAWN = """() => [...document.querySelectorAll('.chart')].every(
    chart => chart.querySelector('.main-svg') && chart.on || chart.closest('details:not([open])'))"""
SIMPLE = QUICK | {"models": ["linear"]}


@pytest.fixture(scope="session")
def result():
    """A contest in which every kind of network has found something."""
    return evofx.evaluate(patterned(strength=0.5).rate, **QUICK)


@pytest.fixture(scope="session")
def others():
    """A small result of each other kind that has a page."""
    rate = random_walk()
    positions = pd.DataFrame({f"trend {days}": np.sign(rate.diff(days)) for days in (5, 20, 60)}).dropna()
    asked = {"horizon": [5, 20], "above": 1.02 * rate.iloc[-1], "exposure": 1e6, "rates": (2.0, 4.0)}
    return SimpleNamespace(
        forecast=evofx.forecast(rate, **asked, **SIMPLE),
        screen=evofx.screen([rate, patterned(strength=0.5).rate.rename("patterned"), rate[:9]], **SIMPLE),
        strategies=evofx.judge(rate, positions.rename_axis("origin"), units="positions"),
        volatility=evofx.evaluate(rate, target="volatility", **QUICK | {"models": ["har"]}),
    )


@pytest.fixture(scope="package")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def visit(browser):
    """Open a file with the network off, and wait for its charts. A `phone` is narrow, dark and touched."""

    def opened(path, *, phone=False, unfolded=False):
        device = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
        tab = browser.new_page(offline=True, **device | {"color_scheme": "dark"} if phone else {})
        errors, requests = [], []
        tab.set_default_timeout(60_000)
        tab.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(error.message))
        tab.on("request", lambda sent: sent.url.startswith(("data:", "blob:")) or requests.append(sent.url))
        tab.goto(path.as_uri())
        if unfolded:
            tab.evaluate("() => document.querySelectorAll('details').forEach(part => part.open = true)")
        tab.wait_for_function(ALL_DRAWN)
        return SimpleNamespace(tab=tab, errors=errors, requests=requests)

    return opened
