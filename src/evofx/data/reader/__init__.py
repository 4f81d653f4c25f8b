"""The general reader: bytes to rows of cells, rows to a table, and a table to stamps and numbers."""
