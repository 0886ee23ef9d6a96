"""Layers over plain rows, which need neither sequences nor an image's shape."""
