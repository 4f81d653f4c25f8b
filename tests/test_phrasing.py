import pandas as pd
import pytest

import evofx
from evofx.options import OPTIONS
from evofx.phrasing import phrased
from tests.rates import random_walk


def test_every_flag_becomes_its_keyword():
    flags = {keyword: option.flag for keyword, option in OPTIONS.items() if option.flag}
    assert {keyword: phrased(flag) for keyword, flag in flags.items()} == {each: f"`{each}`" for each in flags}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost_bp": 1, "cost_pips": 1}, "either `cost_bp` or `cost_pips`"),
        ({"models": ["garch"]}, 'Use it with target="volatility".'),
        ({"models": ["uip"]}, "Add rates=(base, quote)."),
        ({"start": "2040"}, "Change `start` or `end`."),
        ({"using": "nowhere"}, "Make one with `evofx.train`."),
    ],
)
def test_errors_speak_of_keywords(options, message):
    with pytest.raises(evofx.InputError) as caught:
        evofx.forecast(random_walk(200), **options)
    assert message in str(caught.value)


def test_a_frame_is_not_called_a_file():
    frame = pd.DataFrame({"USD": random_walk(200), "JPY": 100 * random_walk(200, 1)})
    with pytest.raises(evofx.InputError, match=r'^The DataFrame (?!.*file).* such as load\(\.\.\., name="USD"\)\.$'):
        evofx.load(frame)


def test_a_user_s_own_names_stay_as_they_are():
    assert phrased("There is no file 'rates--to @home #2.csv'.") == "There is no file 'rates--to @home #2.csv'."
