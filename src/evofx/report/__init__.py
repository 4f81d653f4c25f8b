"""Typed results as terminal text, HTML and files. Nothing here computes a result."""
