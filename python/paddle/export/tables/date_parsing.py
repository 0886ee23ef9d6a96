"""Reads dates as paddle/data/tables/DateParsing.cpp does, for all cells at once.

The clock is found first. The other numbers, in order, and a month's name then make the date.
"""

from typing import NamedTuple

import numpy as np

from paddle.export.tables.calendar import SECONDS_PER_DAY, Dates, day_number
from paddle.export.tables.expression import Expression
from paddle.export.tables.strings import Strings
from paddle.proto.Tables_pb2 import DMY, MDY, YMD

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
FILLERS = "st nd rd th at of the t 年 月 日"
ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4,
         "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}  # fmt: skip
SEPARATORS = " \t,./-'():"
MISSING = r"na n/a #n/a #na <na> nan -nan nat null none \n ? - . 1.#ind -1.#ind 1.#qnan -1.#qnan"
MOST_DIGITS = 15
NOWHERE = 1000  # A place beyond any date.


def abbreviations(names: str) -> dict[tuple[int, str], int]:
    listed = enumerate(names.split(), 1)
    return {(0, name[:size]): number for number, name in listed for size in range(3, len(name) + 1)}


class Digits(NamedTuple):
    value: Expression
    size: Expression


class Clock(NamedTuple):
    is_given: Expression
    begin: Expression
    end: Expression
    second: Expression
    has_offset: Expression
    offset: Expression
    is_valid: Expression


class DateParser:
    """A cursor is a tensor with a place in each cell."""

    def __init__(self, cells: Strings) -> None:
        self.cells, self.g = cells, cells.codes.graph
        self.is_digit = cells.codes.between(ord("0"), ord("9"))
        self.begins_number = self.is_digit & cells.before(self.is_digit.to_int(), 0).equals(0)

    def has(self, cursor: Expression, text: str) -> Expression:
        found = self.cells.at(cursor).equals(ord(text[0]))
        return found & self.has(cursor + 1, text[1:]) if text[1:] else found

    def after_blank(self, cursor: Expression) -> Expression:
        return cursor + self.has(cursor, " ").to_int()

    def digits(self, cursor: Expression, most: Expression | int = MOST_DIGITS) -> Digits:
        g, steps = self.g, self.g.of(np.arange(MOST_DIGITS)[:, None])
        figures = self.cells.at(cursor + steps) - ord("0")
        is_taken = g.CumSum((~figures.between(0, 9) | (steps >= most)).to_int(), 0).equals(0)
        size = g.CumSum(is_taken.to_int(), 0)[-1]
        powers = g.of(10 ** np.arange(MOST_DIGITS))[g.Max(size - 1 - steps, 0)]
        return Digits(g.CumSum(is_taken.where(figures * powers, 0), 0)[-1], size)

    def cursors_at(self, flags: Expression, count: int) -> list[Expression]:
        """The places of each cell's first `count` characters with that flag."""
        g, cells = self.g, self.cells
        earlier = g.CumSum(cells.total(flags), 0, exclusive=1)[cells.owners]
        ranks = g.CumSum(flags.to_int(), 0) - earlier
        return [
            cells.total((flags & ranks.equals(rank)).where(cells.places - NOWHERE, 0)) + NOWHERE
            for rank in range(1, count + 1)
        ]

    def half_of_day(self, cursor: Expression) -> tuple[Expression, Expression]:
        """Whether am or pm follows, and where it would end."""
        letter = self.after_blank(cursor)
        m = letter + 1 + self.has(letter + 1, ".").to_int()
        return (self.has(letter, "a") | self.has(letter, "p")) & self.has(m, "m"), m + 1

    def find_clock(self, numbers: list[Expression]) -> tuple[Expression, Expression]:
        """Its place, and whether it has no colons, as in 20240131T1430 and 202401311430."""
        first = self.digits(numbers[0]).size
        is_compact = first.equals(12) | first.equals(14)
        begin = is_compact.where(numbers[0] + 8, NOWHERE)
        for cursor in numbers:
            size = self.digits(cursor).size
            end = cursor + size
            is_hour = size.between(1, 2) & (self.has(end, ":") | self.half_of_day(end)[0])
            is_alone = ~self.cells.at(cursor - 2).between(ord("a"), ord("z"))
            is_joined = self.has(cursor - 1, "t") & is_alone & (size.equals(4) | size.equals(6))
            is_first = begin.equals(NOWHERE) & (is_hour | is_joined)
            begin, is_compact = is_first.where(cursor, begin), is_compact | (is_first & is_joined)
        return begin, is_compact

    def read_clock(self, begin: Expression, is_compact: Expression) -> Clock:
        g, is_given = self.g, begin < NOWHERE
        cursor, fields, is_valid = begin, [], g.of(True)
        for field in range(3):
            has_colon = self.has(cursor, ":") & g.of(field > 0)
            is_there = has_colon | is_compact | g.of(field == 0)
            cursor += has_colon.to_int()
            digits = self.digits(cursor, is_there.where(2, 0))
            cursor += digits.size
            fields.append(digits.value)
            is_valid &= ~has_colon | (digits.size > 0)
        hour, minute, second = fields
        is_valid &= self.digits(cursor).size.equals(0) & (minute < 60) & (second <= 60)

        has_mark = self.has(cursor, ".") | self.has(cursor, ",")
        fraction = self.digits(cursor + 1, has_mark.where(MOST_DIGITS - 1, 0))
        cursor = (fraction.size > 0).where(cursor + 1 + fraction.size, cursor)
        has_half, end = self.half_of_day(cursor)
        is_valid &= ~has_half | (hour <= 12)
        is_pm = self.has(self.after_blank(cursor), "p")
        hour, cursor = (
            has_half.where(hour % 12 + 12 * is_pm.to_int(), hour),
            has_half.where(end, cursor),
        )
        whole = hour * 3600 + minute * 60 + second

        sign = self.after_blank(cursor)
        sign += 3 * (self.has(sign, "gmt") | self.has(sign, "utc")).to_int()
        hours = self.digits(sign + 1)
        has_offset = (self.has(sign, "+") | self.has(sign, "-")) & (hours.size > 0)
        has_colon = self.has(sign + 1 + hours.size, ":")
        minutes = self.digits(sign + 2 + hours.size, has_colon.where(2, 0))
        hhmm = hours.size.equals(4).where(hours.value, hours.value * 100 + minutes.value)
        offset = self.has(sign, "-").where(-60, 60) * (hhmm // 100 * 60 + hhmm % 100)
        end = has_offset.where(sign + 1 + hours.size + has_colon.to_int() + minutes.size, cursor)
        is_valid &= (whole <= SECONDS_PER_DAY) & (~has_offset | (hhmm < 1500))
        seconds = whole.to_real() + self.as_fraction(fraction)
        return Clock(is_given, begin, end, seconds, has_offset, offset, is_valid)

    def as_fraction(self, digits: Digits) -> Expression:
        return digits.value.to_real() / self.g.of(10.0 ** np.arange(MOST_DIGITS + 1))[digits.size]

    def read_words(self, is_free: Expression) -> tuple[Expression, Expression, Expression]:
        """Each cell's month or 0, its zone, and whether all its words are known."""
        g, cells = self.g, self.cells
        words, sources = cells.split(
            (is_free & ~self.is_digit & ~cells.codes.is_one_of(SEPARATORS)).to_int()
        )
        month = g.Max(words.lookup(abbreviations(MONTHS)), 0)
        zone = words.lookup({(0, name): i for i, name in enumerate(ZONES)})
        others = [*FILLERS.split(), *(name for _, name in abbreviations(WEEKDAYS))]
        is_unknown = month.equals(0) & (zone < 0) & ~words.is_one_of(others)
        month, months, hours, unknown = (
            g.totals(each.to_int(), sources, cells.count)
            for each in (month, month > 0, g.of([*ZONES.values(), 0])[zone], is_unknown)
        )
        return month, hours * 3600, unknown.equals(0) & (months < 2)

    def day_of(self, year: Digits, month: Digits, day: Digits) -> tuple[Expression, Expression]:
        """The day's number, and whether there is such a day."""
        century = year.size.equals(2).where((year.value < 69).where(2000, 1900), 0)
        full = self.g.Min(year.value, 9999) + century
        number = day_number(full, month.value, day.value)
        is_valid = (year.size.equals(2) | year.size.equals(4)) & (month.size <= 2) & (day.size <= 2)
        is_valid &= month.value.between(1, 12) & (day.value > 0)
        return number, is_valid & (number < day_number(full, month.value + 1, 1))

    def read_day(
        self, numbers: list[Digits], named: Expression, has_clock: Expression, order: Expression
    ) -> tuple[Expression, Expression]:
        g, (first, second, third) = self.g, numbers
        count = sum(
            ((each.size > 0).to_int() for each in (second, third)), (first.size > 0).to_int()
        )
        one, month, has_name = Digits(g.of(1), g.of(1)), Digits(named, g.of(1)), named > 0

        def choose(flags: Expression, a: Digits, b: Digits) -> Digits:
            return Digits(flags.where(a.value, b.value), flags.where(a.size, b.size))

        last = choose(has_name, second, third)
        is_whole = (count + has_name.to_int()).equals(3)
        is_year_first = first.size.equals(4) | (is_whole & order.equals(YMD) & (last.size <= 2))
        middle = choose(has_name, month, choose(count > 1, second, one))
        day_first = self.day_of(last, middle, first)
        month_first = self.day_of(third, first, second)
        is_ambiguous = day_first[1] & month_first[1] & ~day_first[0].equals(month_first[0])
        knows_order = order.equals(DMY) | order.equals(MDY)
        takes_month_first = order.equals(MDY) | (~knows_order & ~day_first[1])
        # Later cases win.
        cases = [
            (is_whole, day_first),
            (is_whole & ~has_name & takes_month_first, month_first),
            (count.equals(2) & ~has_name & second.size.equals(4), self.day_of(second, first, one)),
            (is_year_first, self.day_of(first, middle, choose(is_whole, last, one))),
            (count.equals(0) & ~has_name, (g.of(0), has_clock)),
        ]
        day, is_valid = g.of(0), g.of(False)
        for applies, (number, exists) in cases:
            day, is_valid = applies.where(number, day), (applies & exists) | (~applies & is_valid)
        is_valid &= ~(has_name & (count > 2)) & ~(count.equals(1) & ~has_name & has_clock)
        return day, is_valid & (knows_order | is_year_first | has_name | ~is_ambiguous)

    def unix_times(self) -> tuple[Expression, Dates]:
        """Whether each cell is a number of seconds or milliseconds, and that date."""
        whole = self.digits(self.cells.sizes * 0)
        has_point = self.has(whole.size, ".")
        is_number = self.cells.total(~self.is_digit).equals(has_point.to_int())
        is_time = is_number & (whole.size.between(9, 10) | whole.size.equals(13))
        number = whole.value.to_real() + self.as_fraction(self.digits(whole.size + 1))
        return is_time, Dates.of_unix_times(number / whole.size.equals(13).where(1000.0, 1.0))

    def parse(self, order: Expression, problem: str) -> Dates:
        """`order` has each cell's DateOrder. The run fails on a cell that is no date."""
        g, cells = self.g, self.cells
        where = g.subgraph(lambda: self.find_clock(self.cursors_at(self.begins_number, 4)))
        clock = Clock(*g.subgraph(lambda: self.read_clock(*where)))
        is_free = (cells.places < clock.begin[cells.owners]) | (
            cells.places >= clock.end[cells.owners]
        )
        *cursors, surplus = self.cursors_at(self.begins_number & is_free, 4)
        size = self.digits(cursors[0]).size
        is_joined = size.equals(8) | (clock.begin.equals(cursors[0] + 8) & (size > 8))
        numbers = [
            self.digits(is_joined.where(cursors[0] + offset, cursor), is_joined.where(most, 5))
            for cursor, offset, most in zip(cursors, (0, 4, 6), (4, 2, 2), strict=True)
        ]
        month, zone, knows_words = self.read_words(is_free)
        day, is_valid = g.subgraph(lambda: self.read_day(numbers, month, clock.is_given, order))
        is_valid &= (
            knows_words & clock.is_valid & is_joined.where(cursors[1], surplus).equals(NOWHERE)
        )

        is_unix, unix = self.unix_times()
        is_missing = cells.is_one_of(["", "#n/a n/a", *MISSING.split()])
        is_missing |= self.has(cells.sizes * 0, "0000-00-00")
        day = is_missing.where(0, is_unix.where(unix.day, day))
        return Dates(
            day.checked(~(is_valid | is_unix | is_missing), problem),
            is_unix.where(unix.second, clock.second),
            is_unix.where(0, clock.has_offset.where(clock.offset, zone)),
            is_missing,
        )
