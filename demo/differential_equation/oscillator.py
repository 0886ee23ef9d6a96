"""The constants of u'' + DAMPING u' + STIFFNESS u = 0, which is solved from 0 to DURATION."""

from __future__ import annotations

DAMPING = 0.6
STIFFNESS = 4.0
DURATION = 6.0
