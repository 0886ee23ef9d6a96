import gc

# What the imports make is never garbage. Searching it would take a sixth of a short job's time.
gc.disable()
from paddle.host.server import main  # noqa: E402

gc.freeze()
gc.enable()
main()
