import json

import numpy as np
import pandas as pd
import pytest

import evofx

RECENT = {"start": "2019", "end": "2025-12-31", "evaluations": 500}


def test_the_article_s_traces_come_out_exactly():
    study = evofx.reproduce("binary-elman", **RECENT)
    traces, searches, contest = (finding.table for finding in study.findings)
    published, measured = (traces[column].tolist() for column in traces)
    assert measured == published
    assert "0:4, 11:3, 368:2, 1721:1" in measured
    assert "0:9, 167:6, 13655:4, 22337:3" in measured
    assert (searches.variant_best <= searches.variant_last).all()
    assert contest.hit_rate.between(0.44, 0.56).all()


def test_the_moving_average_is_as_easy_in_noise_and_with_no_model():
    study = evofx.reproduce("moving-average", **RECENT)
    table = study.findings[0].table
    # A sum of four normal steps has a correlation of sqrt(4/5) with the sum of five.
    expected = 0.5 + np.arcsin(0.8**0.5) / np.pi
    assert table.hit_rate[["EUR/USD, no model", "noise, no model"]].tolist() == pytest.approx([expected] * 2, abs=0.04)
    assert table.rmse_ratio.min() > 0.99
    assert "only the fifth can show skill" in json.dumps(study.to_dict(), allow_nan=False)


def test_an_index_that_closes_after_the_fixing_helps_only_when_joined_by_date():
    euro = evofx.load("EURUSD")
    tomorrow = np.log(pd.Series(euro.values, euro.times)).diff().shift(-1).dropna()
    moves = tomorrow + np.random.default_rng(0).normal(0, 0.01, len(tomorrow))
    index = evofx.load(np.exp(moves.cumsum()).rename("index"), when="16:00,America/New_York")
    finding = evofx.reproduce("diploid-rbf", inputs=[index], **RECENT).findings[0]
    assert finding.table.loc["linear", "by date p_value"] < 0.001
    assert "look-ahead" in finding.conclusion
    assert "Joined in time, nothing shows skill" in finding.conclusion


def test_a_recipe_cannot_be_changed():
    with pytest.raises(evofx.InputError, match="takes no `hidden`"):
        evofx.reproduce("moving-average", hidden=3)
