import gc

# Imports make no garbage, and scanning their objects would take a sixth of a short job's time.
gc.disable()
from paddle.host.server import main  # noqa: E402

gc.freeze()
gc.enable()
main()
