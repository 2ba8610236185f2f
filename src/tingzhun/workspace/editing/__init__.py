"""Drafts and their cells, and pure functions that change them. Nothing here is stored."""
