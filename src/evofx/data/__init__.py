"""From files, services and pandas objects to series with known-at times, aligned without look-ahead."""

from evofx.data.alignment import align
from evofx.data.ecb import EcbUpdate, ecb_currencies, update_ecb
from evofx.data.findings import Effect, Finding
from evofx.data.loading import SeriesLike, load, load_columns, load_rate, read_frame
from evofx.data.panel import Input, Panel
from evofx.data.series import Series

__all__ = [
    "EcbUpdate",
    "Effect",
    "Finding",
    "Input",
    "Panel",
    "Series",
    "SeriesLike",
    "align",
    "ecb_currencies",
    "load",
    "load_columns",
    "load_rate",
    "read_frame",
    "update_ecb",
]
