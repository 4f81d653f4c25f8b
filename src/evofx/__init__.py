"""Evolve small neural networks to forecast exchange rates, and learn whether to believe them."""
