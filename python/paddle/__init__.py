"""An independent implementation of PaddlePaddle v1's trainer and its config language."""
