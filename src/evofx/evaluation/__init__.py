"""The contest: walk forward, combine, put ranges on it, test it against luck, and keep the record."""
