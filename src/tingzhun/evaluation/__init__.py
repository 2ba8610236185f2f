"""Measuring recognition against reference texts."""
