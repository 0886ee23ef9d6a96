"""`paddle export`: writes the ops that the trainer lowers a model to as ONNX or safetensors."""
