"""Recurrent layers, cells, recurrent groups and beam search."""
