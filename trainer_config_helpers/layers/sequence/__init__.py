"""Layers that work along the time axis. A sequence has a row for each time step."""
