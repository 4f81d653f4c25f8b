"""Walking forward: the splits, the one walk, its predictions, and trading on them."""
