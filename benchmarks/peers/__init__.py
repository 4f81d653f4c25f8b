"""The same work in other libraries, tuned by hand. They need the `peers` extra."""
