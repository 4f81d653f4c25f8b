"""Compiling and its cache, the vector layer, and the workers that run tasks."""
