"""Runs a file whose dialect is unknown, for as long as Python 2 and 3 would give the same results.

What works in only one dialect is allowed. Where both work and disagree, `difference` stops the run.
"""
