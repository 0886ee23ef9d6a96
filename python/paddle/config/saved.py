"""What a config takes from the checkpoint being loaded, in place of the training data."""

image_classes: list[str] = []
trains = False  # Then the training folders may add classes after those.
