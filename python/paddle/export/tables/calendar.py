"""The Gregorian calendar, as tensors."""

from dataclasses import dataclass

from paddle.export.tables.expression import Expression

SECONDS_PER_DAY = 86_400
DAYS_PER_ERA = 146_097  # 400 years.
# Years are counted from March, so that the leap day comes last, and from an era before year 0, so
# that no quotient is negative.
DAYS_TO_1970 = 719_468 + DAYS_PER_ERA


def day_number(year: Expression, month: Expression | int, day: Expression | int) -> Expression:
    """Since 1970-01-01. A month or a day past the last runs on into the next."""
    months = (year + 400) * 12 + month - 3
    years = months // 12
    leap_days = years // 4 - years // 100 + years // 400
    return years * 365 + leap_days + (months % 12 * 153 + 2) // 5 + day - 1 - DAYS_TO_1970


@dataclass(frozen=True)
class Dates:
    """On the clock that they were written by."""

    day: Expression  # Since 1970-01-01.
    second: Expression  # Of the day, as float64.
    zone: Expression  # In seconds ahead of UTC.
    is_missing: Expression

    @classmethod
    def of_unix_times(cls, times: Expression) -> "Dates":
        g, is_missing = times.graph, ~times.equals(times)
        times = is_missing.where(0.0, times)
        whole = g.Floor(times / float(SECONDS_PER_DAY))
        return cls(whole.to_int(), times - whole * float(SECONDS_PER_DAY), g.of(0), is_missing)

    @property
    def unix_time(self) -> Expression:
        """NaN if it is missing."""
        times = (self.day * SECONDS_PER_DAY - self.zone).to_real() + self.second
        return self.is_missing.where(float("nan"), times)

    @property
    def year(self) -> Expression:
        guess = (self.day + DAYS_TO_1970) * 400 // DAYS_PER_ERA - 399  # It is at most 1 too large.
        return guess - (day_number(guess, 1, 1) > self.day).to_int()

    @property
    def month(self) -> Expression:
        guess = (self.day - day_number(self.year, 1, 1)) // 31 + 1  # It is at most 1 too small.
        return guess + (day_number(self.year, guess + 1, 1) <= self.day).to_int()

    @property
    def weekday(self) -> Expression:
        return (self.day + 3) % 7  # 1970-01-01 was a Thursday.

    def part(self, name: str) -> Expression:
        """By its name in `TableInput.DatePart`."""
        minute = self.day.graph.Min(self.second.to_int(), SECONDS_PER_DAY - 1) // 60
        return {
            "YEAR": self.year,
            "MONTH": self.month,
            "DAY": self.day - day_number(self.year, self.month, 0),
            "WEEKDAY": self.weekday,
            "HOUR": minute // 60,
            "MINUTE": minute % 60,
            "CALENDAR_WEEK": (self.day + 3 - self.weekday) // 7,
            "CALENDAR_DAY": self.day,
            "CALENDAR_HOUR": self.day * 24 + minute // 60,
        }[name]

    def shares(self) -> list[Expression]:
        """How much of the year, the month, the week and the day has passed."""

        def share(first: Expression, next: Expression) -> Expression:
            return (self.day - first).to_real() / (next - first).to_real()

        year, month = self.year, self.month
        return [
            share(day_number(year, 1, 1), day_number(year + 1, 1, 1)),
            share(day_number(year, month, 1), day_number(year, month + 1, 1)),
            self.weekday.to_real() / 7.0,
            self.second / float(SECONDS_PER_DAY),
        ]
