"""Stored recordings, the operator's edits, and what is learned from them."""
