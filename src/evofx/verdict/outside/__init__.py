"""Forecasts and strategies made by another tool, lined up with the series that they are about and judged."""
