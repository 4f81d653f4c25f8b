"""Forecasts made by another tool, lined up with the series that they are about."""

from evofx.verdict.outside.contest import judge_forecasts

__all__ = ["judge_forecasts"]
