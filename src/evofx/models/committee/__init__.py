"""Evolved networks as forecasters: committees by default, and the studies' raw champions."""
