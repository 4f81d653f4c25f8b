"""Model files: their schema, migrations from older formats, checkpoints, and forecasting from them."""
