"""Forecasts made elsewhere: their horizon, their columns and their ranges."""
