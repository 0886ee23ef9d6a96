import sys

INTERRUPTED = 130  # 128 + SIGINT, whose module would be one more import to interrupt.


def run() -> int:
    try:
        from paddle.cli import main

        return main(sys.argv[1:])
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(run())
