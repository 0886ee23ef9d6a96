"""Losses, which v1 calls costs.

Training minimizes the sum of every cost layer in the config, summed over the rows of a batch.
"""
