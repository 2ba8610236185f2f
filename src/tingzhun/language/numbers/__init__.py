"""Numbers in both directions: spoken expressions to digits, and digits to their readings."""
