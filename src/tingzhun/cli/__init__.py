"""The command line, with a module for each family of commands.

A command imports what it needs when it runs, so that `--help` loads neither NumPy nor a model.
"""
