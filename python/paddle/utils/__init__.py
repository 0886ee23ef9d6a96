"""Tools that are also commands: `python -m paddle.utils.NAME`."""
