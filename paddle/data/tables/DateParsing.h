#pragma once

#include <optional>
#include <string_view>

#include "paddle/proto/Tables.pb.h"

// Dates and times as people write them. doc/reference/tables.md lists the spellings.

namespace paddle {

/// A date and a time on the clock that it was written by. A time alone is on 1970-01-01.
struct DateTime {
  static constexpr int kSecondsPerDay = 86'400;

  /// Without a zone, the clock counts as UTC.
  double unixTime() const { return static_cast<double>(day) * kSecondsPerDay + second - zone; }
  /// Months and days count from 1, weekdays from Monday as 0, and the calendar's parts from 1970.
  int64_t part(TableInput::DatePart part) const;
  /// How much of its year and of its month had passed when its day began, from 0 to below 1.
  double shareOfYear() const;
  double shareOfMonth() const;

  int32_t day = 0;    // Since 1970-01-01.
  double second = 0;  // Of the day.
  int32_t zone = 0;   // In seconds ahead of UTC.
};

/// `order` decides only where all is in digits and the year is not first. If it is unknown, a date
/// that could be read in two ways gives nothing.
std::optional<DateTime> parseDate(std::string_view cell, DateOrder order);

/// Returns nothing for a missing value. Fails on anything else that `parseDate` does not read.
std::optional<DateTime> parseDateOrMissing(std::string_view cell, DateOrder order);

/// Whether it is a date in some order. So are numbers such as 2024 and 20240131.
bool isDate(std::string_view cell);

/// Whether it is a date such as 01/02/2024 or 25.12.2024, whose day and month could be swapped.
bool dependsOnOrder(std::string_view cell);

/// DMY or MDY, if the cell is a date in only one of them.
DateOrder orderShownBy(std::string_view cell);

}  // namespace paddle
