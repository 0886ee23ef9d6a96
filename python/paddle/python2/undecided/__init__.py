"""Runs a file whose project shows neither dialect, for as long as both would give the same.

What works in only one of them works. `difference` is called where both work and disagree.
"""
