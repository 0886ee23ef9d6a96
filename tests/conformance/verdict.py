"""Prints the outcomes of cases and scenarios."""

from collections.abc import Iterable


def report(outcomes: Iterable[tuple[str, str | None]]) -> int:
    """Takes each name with its problem or None, and returns the exit status."""
    passed = failed = 0
    for name, problem in outcomes:
        if problem:
            failed += 1
            print(f"FAIL {name}: {problem}", flush=True)
        else:
            passed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0
