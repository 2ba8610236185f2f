"""The product's nouns, its errors and its metrics."""
