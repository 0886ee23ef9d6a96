"""Judges the outcomes of cases and scenarios against the list of those that cannot pass yet."""

from collections.abc import Iterable
from pathlib import Path

KNOWN_FAILURES = Path(__file__).resolve().parent / "known_failures.txt"


def known_failures() -> set[str]:
    lines = (line.partition("#")[0].strip() for line in KNOWN_FAILURES.read_text().splitlines())
    return set(filter(None, lines))


def report(outcomes: Iterable[tuple[str, str | None]], use_list: bool) -> int:
    """Takes each name with its problem or None, and returns the exit status.

    With `use_list`, those on the list must fail, and count as skipped if they do.
    """
    known = known_failures() if use_list else set()
    passed = failed = skipped = 0
    for name, problem in outcomes:
        if name in known and problem:
            skipped += 1
        elif name in known or problem:
            failed += 1
            problem = problem or f"it passes now; take it off {KNOWN_FAILURES.name}"
            print(f"FAIL {name}: {problem}", flush=True)
        else:
            passed += 1
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed + skipped else 0
