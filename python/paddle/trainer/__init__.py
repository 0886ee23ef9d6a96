"""The modules that v1 configs, providers and scripts import from `paddle.trainer`."""
