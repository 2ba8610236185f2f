"""The product's nouns, units, options and errors."""
