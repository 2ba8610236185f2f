"""Searching: from evidence to a word lattice, and from that to candidate columns."""
