"""Forecasts made by another tool, lined up with the series that they are about."""

from evofx.evaluation.judging.contest import judge_forecasts

__all__ = ["judge_forecasts"]
