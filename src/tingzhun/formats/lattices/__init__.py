"""Lattices in HTK's SLF, and word graphs as SVG."""
