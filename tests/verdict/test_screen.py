import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import constant, patterned, random_walk

DATA = patterned()


def test_a_screen_takes_a_frame_or_any_iterable():
    frame = DATA[["rate", "index"]]
    for series in (frame, (frame[name] for name in frame)):
        assert set(evofx.screen(series, models={"mean"}, train=np.uint64(300)).table.series) == {"rate", "index"}


def test_a_screen_corrects_flags_pegs_and_survives_a_bad_series(tmp_path):
    series = [
        random_walk().rename("noise"),
        "EURXYZ",
        DATA.rate,
        constant(7.46, DATA.rate),
        DATA.rate[:50].rename("few"),
    ]
    result = evofx.screen(series, models=["linear"])
    table = result.table.set_index("series")
    assert table.index[table.skill].tolist() == ["rate"]
    assert table.p_adjusted["rate"] == pytest.approx(2 * evofx.evaluate(DATA.rate, models=["linear"]).verdict.p_value)
    assert table.index[table.pegged].tolist() == ["constant"]
    assert table.index[table.error.notna()].tolist() == ["EURXYZ", "few"]
    assert result.verdict.best == "rate"
    result.save(tmp_path)
    saved = pd.read_csv(tmp_path / "screen.csv", index_col="series")
    assert saved.error.dropna().to_dict() == table.error.dropna().to_dict()
    assert saved.skill.tolist() == table.skill.tolist()
