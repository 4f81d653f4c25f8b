"""Scores, tests and reruns, and the words in which they are judged."""
