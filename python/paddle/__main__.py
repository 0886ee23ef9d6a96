import sys

from paddle.cli import main

sys.exit(main(sys.argv[1:]))
