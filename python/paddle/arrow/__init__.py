"""Parquet files, Arrow files and data frames, as tables for the trainer."""
