"""The files of Hugging Face models. Only JSON, text and safetensors are ever read."""
