"""Dicts and sets that iterate in the same order as those of 64-bit CPython 2.7.

Python 3's own dict or set holds the items, so a lookup runs at native speed. When the order is
needed, a `HashTable` computes the slot that Python 2 would have given each key.
"""
