"""Dicts and sets that iterate as those of 64-bit CPython 2.7 do.

Python 3's own dict or set holds the items, so a lookup runs no code of ours. Beside it a `Table`
works out which slot Python 2 would have given each key, once the order is asked for.
"""
