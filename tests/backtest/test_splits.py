import pytest

from evofx.backtest.splits import Schedule, Split
from evofx.options import settings_of


def planned(rows, horizon=1, **options):
    return Schedule.plan(rows, settings_of(options), horizon)


def splits_of(schedule):
    return [*map(schedule.split, range(len(schedule.starts))), *schedule.lasting.values()]


def test_a_daily_history_by_hand():
    schedule = planned(2100, horizon=5)
    assert schedule.split(0) == Split(0, 996, 1000, 1200)
    assert schedule.split(5) == Split(1000, 1996, 2000, 2200)
    assert schedule.lasting == {1: (0, 1196, 1200, 1600), 3: (0, 1596, 1600, 2000), 5: (0, 1996, 2000, 2200)}


@pytest.mark.parametrize("options", [{}, {"train": "all"}, {"test": 700}], ids=str)
def test_later_rows_change_no_earlier_window(options):
    short, long = ({split[:3] for split in splits_of(planned(rows, **options))} for rows in (20_000, 90_000))
    assert short == {split for split in long if split[2] < 20_000}


@pytest.mark.parametrize("options", [{}, {"train": "all"}], ids=str)
@pytest.mark.parametrize("rows", [10**4, 10**7])
def test_the_rows_fitted_are_a_fixed_multiple_of_the_history(rows, options):
    splits = splits_of(planned(rows, **options))
    assert sum(split.learnt - split.first for split in splits) < 12 * rows
    assert max(split.learnt - split.first for split in splits) > 0.8 * rows


@pytest.mark.parametrize(
    ("rows", "options", "window"), [(50_000, {"train": 300}, 300), (50_000, {"plain": True}, 1000), (900, {}, 600)]
)
def test_a_chosen_published_or_short_window_never_grows(rows, options, window):
    assert {split.learnt - split.first for split in splits_of(planned(rows, **options))} == {window}
