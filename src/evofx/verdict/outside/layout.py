"""Another tool's table, brought to one layout: a row for each date, and a column for each model or strategy."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Integers
from evofx.data import Panel
from evofx.data.reader.headers import fold
from evofx.errors import InputError
from evofx.verdict.outside.dates import locate

if TYPE_CHECKING:
    from evofx.data.reader.typed_table import TypedTable

_ORIGIN, _TIME, _STEPS = ("origin", "cutoff"), ("time", "ds"), ("horizon", "h", "step", "steps", "stepsahead")
_SERIES = ("uniqueid", "itemid", "series", "symbol", "ticker", "pair")
_STEP_SUFFIX = re.compile(r"(?i)(?:(.*?)[ _.-]+)?(?:h|step|(horizon|t ?\+))[ _.=]?([1-9]\d*)")
_MOST_COLUMNS = 20_000


@dataclass(frozen=True, eq=False)
class OutsideTable:
    """`dates` has some of the columns `origin`, `time` and `steps`, and `values` has the numbers of the same rows.

    Both are indexed by line number. `cross_validated` marks the layout that statsforecast, neuralforecast and Prophet
    share, in which `y` is the outcome and every forecast is in its units.
    """

    title: str
    dates: pd.DataFrame
    values: pd.DataFrame
    cross_validated: bool = False
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, rows: Integers | Flags) -> Self:
        if rows.dtype == bool and rows.all():  # the usual case, in which a million rows need no copy
            return self
        return replace(self, dates=self.dates.iloc[rows], values=self.values.iloc[rows])

    def stamps(self, role: str) -> pd.DatetimeIndex | None:
        return pd.DatetimeIndex(self.dates[role]) if role in self.dates else None


def bare(name: object) -> str:
    """Only the letters and digits, in lower case, so that `EUR/USD` matches `eurusd`."""
    return fold(str(name).removesuffix("=X")).replace(" ", "")


def outside_table(typed: "TypedTable", panel: Panel, plain_dates: str | None = None) -> OutsideTable:
    """The rows about the panel's series, oldest first. `plain_dates` is what dates under another header mean."""
    frame, title = typed.frame, typed.origin.title
    numbered = [name for name in frame.select_dtypes("number").columns if bare(name) in (*_SERIES, "quantile")]
    frame = frame.assign(**{name: frame[name].astype("category").map("{:g}".format) for name in numbered})
    dates, headers = _dates(frame, title, plain_dates), frame.columns.map(bare)
    if plain_dates is None and len(ahead := frame.columns[headers.isin(_STEPS)]):
        if len(dates.columns) == 1:
            dates["steps"] = _steps(frame[ahead[0]], panel, title)
        frame = frame.drop(columns=ahead)
    values, labels = frame.select_dtypes("number").rename(columns={"Y": "y"}), frame.select_dtypes("category")
    if values.columns.empty:
        raise InputError(f"{title} has no column of numbers. Give each model or strategy a column beside its dates.")
    table = OutsideTable(title, dates, values, cross_validated="cutoff" in headers and "y" in values)
    for name, column in labels.items():
        if bare(name) in _SERIES or (_repeats(table.dates).any() and (column.map(bare) == bare(panel.name)).any()):
            table = _one_series(table, column.loc[table.dates.index], panel)
    table = table[table.dates.notna().all(axis="columns").to_numpy()]
    if _repeats(table.dates).any():
        table = _side_by_side(table, labels.loc[table.dates.index])
    if (twice := _repeats(table.dates)).any():
        lines = table.dates.index[(table.dates == table.dates[twice].iloc[0]).all(axis="columns")]
        raise InputError(
            f"{typed.origin.at(*lines[:2])}: the same {' and '.join(table.dates.columns)} twice. Keep one row."
        )
    if plain_dates is None and not table.cross_validated and "steps" not in table.dates:
        table = _step_by_step(table)
    first = table.dates.iloc[:, 0]
    return table if first.is_monotonic_increasing else table[np.asarray(first.argsort(kind="stable"), np.int64)]


def _dates(frame: pd.DataFrame, title: str, plain_dates: str | None) -> pd.DataFrame:
    dated = frame.select_dtypes(["datetime", "datetimetz"])
    headers = {bare(name): name for name in reversed(dated.columns)}
    roles = {
        role: dated[headers[found[0]]]
        for role, names in (("origin", _ORIGIN), ("time", _TIME))
        if (found := [name for name in names if name in headers])
    }
    if plain_dates is None and "origin" not in roles and "time" not in headers:
        if "ds" in headers:
            raise InputError(
                f"{title} has `ds` but no `cutoff`, so it does not say how far ahead each forecast looks. Give the "
                "table that cross_validation returns, or head the dates `time` if every forecast is one step ahead."
            )
        raise InputError(
            f"{title} has no column headed origin or time. Head its dates `origin` if they say when each forecast was "
            "made, or `time` if they say what moment it is for. For strategies, add --as positions, pnl or equity."
        )
    if not roles and len(dated.columns) > 1:
        raise InputError(
            f"{title} has several columns of dates ({', '.join(dated.columns[:3])}), as a list of trades does. "
            "Give a row for each step, with its dates headed `origin` or `time`."
        )
    return pd.DataFrame(roles or {str(plain_dates): dated.iloc[:, 0]})


def _steps(column: "pd.Series[Any]", panel: Panel, title: str) -> "pd.Series[float]":
    """A column of horizons may hold tenors, such as 3m."""
    steps = (column if column.dtype.kind == "f" else column.map(panel.steps_in)).astype(float)
    if len(odd := steps[(steps < 1) | (steps % 1 > 0) | (steps > len(panel.times))]):
        raise InputError(f"{title} has a {column.name} of {odd.iloc[0]:g}. Give whole steps of {panel.name}, from 1.")
    return steps


def _repeats(dates: pd.DataFrame) -> Flags:
    first = pd.Index(dates.iloc[:, 0])
    in_order = first.is_monotonic_increasing and first.is_unique  # quick, where hashing every row is not
    return np.zeros(len(dates), bool) if in_order else dates.duplicated().to_numpy()


def _one_series(table: OutsideTable, labels: "pd.Series[str]", panel: Panel) -> OutsideTable:
    """Of several series, the one with the panel's name, or else the one whose outcomes are nearest to it."""
    keys = labels.map(bare)
    if (count := keys.nunique()) < 2:
        return table
    chosen = bare(panel.name) if (keys == bare(panel.name)).any() else None
    if chosen is None and table.cross_validated and (times := table.stamps("time")) is not None:
        rows, exact = locate(panel, times)
        prices, returns = np.where(exact, np.take([panel.prices, panel.returns], rows, axis=1, mode="clip"), np.nan)
        gaps = pd.DataFrame({"prices": prices, "logs": np.log(prices), "returns": returns, "percent": 100 * returns})
        gaps = gaps.sub(table.values.y.to_numpy(), axis="index").abs().groupby(keys.to_numpy()).median()
        chosen = str(gaps.min(axis="columns").fillna(np.inf).idxmin())
    if chosen is None:
        raise InputError(
            f"{table.title} holds {count:,} series ({', '.join(labels.unique()[:5])}), and none is named {panel.name}. "
            "Keep the rows of the one to judge."
        )
    notice = (
        f"{table.title} holds {count:,} series, and only {labels[keys == chosen].iloc[0]} is judged. If you judge each "
        "in turn, expect one verdict in twenty to find skill by luck."
    )
    return replace(table[(keys == chosen).to_numpy()], notices=(*table.notices, notice))


def _side_by_side(table: OutsideTable, labels: pd.DataFrame) -> OutsideTable:
    """Where a column of names tells rows of the same date apart, each name gets columns of its own."""
    for _, names in labels.items():
        long = pd.concat([table.dates, names.astype(str).rename("name")], axis="columns")
        if names.nunique() * len(table.values.columns) <= _MOST_COLUMNS and not long.duplicated().any():
            wide = table.values.set_axis(pd.MultiIndex.from_frame(long)).unstack("name")
            columns, owners = wide.columns.get_level_values(0), wide.columns.get_level_values(1)
            headers = owners if len(table.values.columns) == 1 else owners + " " + columns
            values = pd.DataFrame(wide.to_numpy(), columns=headers)
            return replace(table, dates=wide.index.to_frame(index=False), values=values, cross_validated=False)
    return table


def _step_by_step(table: OutsideTable) -> OutsideTable:
    """Columns such as `lstm h1` and `lstm h2` are one model's forecasts of several steps, and become rows.

    Without a first step, a name such as `lstm h32` may as well count hidden units.
    """
    parts = {name: found for name in table.values.columns if (found := _STEP_SUFFIX.fullmatch(name))}
    steps = sorted({int(found[3]) for found in parts.values()})
    if steps in ([], [1]):
        return table
    if steps[0] > 1 and all(found[1] and not found[2] for found in parts.values()):
        doubt = (
            f"The number in `{next(iter(parts))}` is not read as a horizon. If it is one, write `horizon {steps[0]}`."
        )
        return replace(table, notices=(*table.notices, doubt))
    by_step: dict[int, dict[str, pd.Series[float]]] = {step: {} for step in steps}
    by_step[steps[0]] = {name: table.values[name] for name in table.values.columns if name not in parts}
    for name, found in parts.items():
        by_step[int(found[3])][found[1] or "forecast"] = table.values[name]
    dates = pd.concat(table.dates.iloc[:, :1].assign(steps=step) for step in steps)
    return replace(table, dates=dates, values=pd.concat(map(pd.DataFrame, by_step.values())))
