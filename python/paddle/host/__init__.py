"""The Python child of `paddle_trainer`. It runs the config, and then hosts the providers."""
