"""The encoding of a table's columns in ONNX, which the trainer does in paddle/data/tables."""
