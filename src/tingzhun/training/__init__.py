"""Fitting the shipped models and weights, and a user's own. The only package that uses PyTorch."""
