"""The logger that configs and providers write to, in v1's format."""

import logging

logging.basicConfig(format="[%(levelname)s %(asctime)s %(filename)s:%(lineno)s] %(message)s")
logger = logging.getLogger("paddle")
logger.setLevel(logging.INFO)
