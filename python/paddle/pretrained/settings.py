"""Reads a model's JSON files, with errors that name the file and the key."""

import json
import math
from typing import Any, NoReturn

from paddle.errors import ConfigError


class Settings:
    """A JSON object. A null counts as a missing key."""

    def __init__(self, file: str, values: object) -> None:
        if not isinstance(values, dict):
            raise ConfigError(f"{file} must be a JSON object")
        self.file = file
        self.values: dict[str, Any] = values

    @classmethod
    def parse(cls, file: str, text: bytes) -> "Settings":
        try:
            return cls(file, json.loads(text))
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{file} is not JSON: {error}") from None

    def get(self, key: str, default: Any = None) -> Any:
        return default if self.values.get(key) is None else self.values[key]

    def refuse(self, key: str, reason: str) -> NoReturn:
        if self.get(key) is None:
            raise ConfigError(f"{self.file} has no {key}")
        raise ConfigError(f"{self.file} has {key}={json.dumps(self.values[key]):.80}, {reason}")

    def count(self, key: str, default: int | None = None, least: int = 1) -> int:
        value = self.get(key, default)
        if type(value) is not int or not least <= value < 2**31:
            self.refuse(key, f"which must be a whole number from {least} to 2^31 - 1")
        return value

    def positive(self, key: str, default: float | None = None) -> float:
        value = self.get(key, default)
        if type(value) not in (int, float) or not 0 < value < math.inf:
            self.refuse(key, "which must be a number above 0")
        return float(value)

    def counts(self, key: str) -> list[int]:
        values = self.get(key)
        listed = values if isinstance(values, list) else []
        if not listed or not all(type(x) is int and 0 < x < 2**31 for x in listed):
            self.refuse(key, "which must be a list of whole numbers above 0")
        return listed

    def numbers(self, key: str, default: list[float]) -> list[float]:
        values = self.get(key, default)
        if not isinstance(values, list) or not all(type(x) in (int, float) for x in values):
            self.refuse(key, "which must be a list of numbers")
        return [*map(float, values)]

    def rate(self, key: str, default: float) -> float:
        value = self.get(key, default)
        if type(value) not in (int, float) or not 0 <= value < 1:
            self.refuse(key, "which must be from 0 to below 1")
        return float(value)

    def ids(self, key: str) -> list[int]:
        """One token id or several. Some files write -1 for none."""
        value = self.get(key, [])
        listed = value if isinstance(value, list) else [value]
        return [id for id in listed if type(id) is int and 0 <= id < 2**31]

    def section(self, key: str) -> "Settings":
        return Settings(f"{key} in {self.file}", self.get(key, {}))

    def require(self, **usual: object) -> None:
        """Refuses each of these options unless it is missing, empty or has its usual value."""
        for key, value in usual.items():
            if self.get(key, value) not in (value, {}):
                self.refuse(key, "which is not supported")
