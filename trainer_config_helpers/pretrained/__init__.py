"""Pretrained Transformers, built from the ordinary layers."""

from .layer import pretrained_layer, vocabulary_size

__all__ = ["pretrained_layer", "vocabulary_size"]
