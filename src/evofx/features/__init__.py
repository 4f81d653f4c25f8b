"""What models see: named inputs, each a function of its own row and earlier ones."""
