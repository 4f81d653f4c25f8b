"""Runs the command as `python -m evofx`."""

from evofx.cli import main

main()
