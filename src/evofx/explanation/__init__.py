"""Why the networks forecast what they do, and how far to trust them."""
