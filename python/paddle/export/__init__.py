"""`paddle export`: the trainer lowers a model to ops, and this package writes them for others."""
