"""Strategies made elsewhere, as positions, returns or account values."""
