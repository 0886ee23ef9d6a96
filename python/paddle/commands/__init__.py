"""Commands of `paddle` that v1 did not have."""
