"""Scores, tests and backtest arithmetic on plain arrays. An undefined figure is NaN."""
