#include "paddle/data/tables/DateParsing.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <utility>

#include "paddle/base/Error.h"
#include "paddle/base/Text.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

namespace chrono = std::chrono;

constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdayNames = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
constexpr auto kFillerWords = std::to_array<std::string_view>(
    {"st", "nd", "rd", "th", "at", "of", "the", "\u5E74", "\u6708", "\u65E5"});
// With their hours ahead of UTC. The American ones are those of RFC 822.
constexpr auto kZoneNames = std::to_array<std::pair<std::string_view, int>>({{"z", 0},
                                                                             {"ut", 0},
                                                                             {"utc", 0},
                                                                             {"gmt", 0},
                                                                             {"cet", 1},
                                                                             {"cest", 2},
                                                                             {"est", -5},
                                                                             {"edt", -4},
                                                                             {"cst", -6},
                                                                             {"cdt", -5},
                                                                             {"mst", -7},
                                                                             {"mdt", -6},
                                                                             {"pst", -8},
                                                                             {"pdt", -7}});

chrono::year_month_day calendarOf(int32_t day) { return chrono::sys_days(chrono::days(day)); }

int32_t dayNumber(chrono::sys_days day) {
  return static_cast<int32_t>(day.time_since_epoch().count());
}

int64_t floorOfQuotient(int64_t x, int64_t divisor) { return x / divisor - (x % divisor < 0); }

/// From 1, the name that `word` spells or is short for. 0 if there is none.
template <class Names>
int numberOfName(std::string_view word, const Names& names) {
  if (word.size() < 3) return 0;
  const auto found = std::ranges::find_if(names, [&](auto name) { return name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// `digits` are at most four.
int valueOfDigits(std::string_view digits) { return parsed<int>(digits).value_or(0); }

/// A year of two digits is from 1969 to 2068, as in POSIX.
std::optional<int32_t> dayOf(std::string_view year, std::string_view month, std::string_view day) {
  if ((year.size() != 2 && year.size() != 4) || month.size() > 2 || day.size() > 2)
    return std::nullopt;
  int number = valueOfDigits(year);
  if (year.size() == 2) number += number < 69 ? 2000 : 1900;
  const auto date = chrono::year(number) / valueOfDigits(month) / valueOfDigits(day);
  return date.ok() ? std::optional(dayNumber(date)) : std::nullopt;
}

/// A date's text, taken apart. Its numbers get their meaning last, since that needs the order.
class DateFields {
 public:
  explicit DateFields(std::string_view cell) {
    constexpr size_t kLongestDate = 80;
    if (cell.size() > kLongestDate || !isUtf8(cell)) return;
    rest_ = normalizeText(cell, buffer_);
    const double number = parseDecimalNumber(rest_, Decimal::kPoint);
    isValid_ = std::isnan(number) ? readFields() : readPlainNumber(number);
  }
  DateFields(const DateFields&) = delete;
  DateFields& operator=(const DateFields&) = delete;

  bool dependsOnOrder() const {
    return isValid_ && month_ == 0 && count_ == 3 && numbers_[0].size() <= 2;
  }

  std::optional<DateTime> read(DateOrder order) const {
    const std::optional<int32_t> day = isValid_ ? dayIn(order) : std::nullopt;
    if (!day) return std::nullopt;
    return DateTime{.day = *day, .second = second_.value_or(0), .zone = zone_};
  }

 private:
  std::optional<int32_t> dayIn(DateOrder order) const {
    const auto& [first, second, third] = numbers_;
    const bool isYearFirst = first.size() == 4;
    if (month_ > 0) {
      const std::string month = std::to_string(month_);
      if (count_ == 1 && isYearFirst) return dayOf(first, month, "1");
      if (count_ != 2) return std::nullopt;
      return isYearFirst || (order == YMD && second.size() <= 2) ? dayOf(first, month, second)
                                                                 : dayOf(second, month, first);
    }
    if (count_ == 0) return second_ ? std::optional(unixDay_) : std::nullopt;
    if (count_ == 1) return isYearFirst && !second_ ? dayOf(first, "1", "1") : std::nullopt;
    if (count_ == 2) {
      if (isYearFirst) return dayOf(first, second, "1");
      return second.size() == 4 ? dayOf(second, first, "1") : std::nullopt;
    }
    if (isYearFirst || (order == YMD && third.size() <= 2)) return dayOf(first, second, third);
    const std::optional<int32_t> dayFirst = dayOf(third, second, first);
    const std::optional<int32_t> monthFirst = dayOf(third, first, second);
    if (order == DMY) return dayFirst;
    if (order == MDY) return monthFirst;
    if (dayFirst && monthFirst && dayFirst != monthFirst) return std::nullopt;
    return dayFirst ? dayFirst : monthFirst;
  }

  /// A cell that is one number: a Unix time in seconds or milliseconds, or digits such as 20240131.
  bool readPlainNumber(double number) {
    const std::string_view whole = rest_;
    const std::string_view digits = takeDigits();
    if (take(".")) takeDigits();
    if (digits.empty() || !rest_.empty()) return false;
    if (digits.size() == 9 || digits.size() == 10 || digits.size() == 13) {
      const double seconds = digits.size() == 13 ? number / 1000 : number;
      unixDay_ = static_cast<int32_t>(seconds / DateTime::kSecondsPerDay);
      second_ = std::fmod(seconds, DateTime::kSecondsPerDay);
      return true;
    }
    // 01.2024 is a month, but 2024.10 may be a fraction of a year.
    rest_ = number == std::trunc(number) ? digits : digits.size() <= 2 ? whole : "";
    return readFields();
  }

  bool readFields() {
    while (!rest_.empty()) {
      if (isDigit(rest_[0])) {
        if (!readNumber()) return false;
      } else if (std::string_view(" \t,./-'()").find(rest_[0]) != std::string_view::npos) {
        rest_.remove_prefix(1);
      } else if (!readWord()) {
        return false;
      }
    }
    return true;
  }

  bool readNumber() {
    const std::string_view digits = takeDigits();
    // SAS writes 02JAN2024:10:30:00.
    const bool endsDate = digits.size() == 4 && take(":");
    if (!endsDate && digits.size() <= 2 && (rest_.starts_with(':') || startsWithAmOrPm())) {
      const std::string_view minutes = take(":") ? takeDigits() : "00";
      const std::string_view seconds = take(":") ? takeDigits() : "00";
      return readClock(digits, minutes, seconds);
    }
    if (isTimeNext_) return readCompactClock(digits);
    if (digits.size() >= 8 && count_ == 0) {
      numbers_ = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6, 2)};
      count_ = 3;
      return digits.size() == 8 || readCompactClock(digits.substr(8));
    }
    if (digits.size() > 4 || count_ == 3) return false;
    numbers_[count_++] = digits;
    return true;
  }

  bool readCompactClock(std::string_view digits) {
    if (digits.size() != 4 && digits.size() != 6) return false;
    return readClock(digits.substr(0, 2), digits.substr(2, 2),
                     digits.size() == 6 ? digits.substr(4) : "00");
  }

  /// Also reads what may follow the seconds: a fraction, am or pm, and a zone.
  bool readClock(std::string_view hours, std::string_view minutes, std::string_view seconds) {
    const auto isShort = [](std::string_view digits) {
      return !digits.empty() && digits.size() <= 2;
    };
    if (second_ || !isShort(minutes) || !isShort(seconds)) return false;
    isTimeNext_ = false;
    double fraction = 0;
    if (rest_.size() > 1 && isDigit(rest_[1]) && (take(".") || take(",")))
      fraction = parseDecimalNumber(fmt::format("0.{}", takeDigits()), Decimal::kPoint);
    int hour = valueOfDigits(hours);
    if (startsWithAmOrPm()) {
      rest_ = trimBlanks(rest_);
      if (hour > 12) return false;
      hour = hour % 12 + (rest_[0] == 'p' ? 12 : 0);
      rest_.remove_prefix(rest_.find('m') + 1);
    }
    // A leap second is the 60th, and 24:00 the end of the day.
    if (valueOfDigits(minutes) > 59 || valueOfDigits(seconds) > 60) return false;
    second_ = hour * 3600 + valueOfDigits(minutes) * 60 + valueOfDigits(seconds) + fraction;
    return *second_ < DateTime::kSecondsPerDay + 1 && readOffset();
  }

  /// `+01:00`, `-0500` or `gmt+1`, if one follows.
  bool readOffset() {
    std::string_view ahead = trimBlanks(rest_);
    if (ahead.starts_with("gmt") || ahead.starts_with("utc")) ahead.remove_prefix(3);
    if (ahead.size() < 2 || (ahead[0] != '+' && ahead[0] != '-') || !isDigit(ahead[1])) return true;
    rest_ = ahead.substr(1);
    std::string_view hours = takeDigits();
    std::string_view minutes = take(":") ? takeDigits() : "00";
    if (hours.size() == 4) {
      minutes = hours.substr(2);
      hours.remove_suffix(2);
    }
    if (hours.size() > 2 || minutes.size() != 2 || valueOfDigits(hours) > 14) return false;
    zone_ = (ahead[0] == '-' ? -60 : 60) * (valueOfDigits(hours) * 60 + valueOfDigits(minutes));
    hasOffset_ = true;
    return true;
  }

  bool readWord() {
    const size_t length = std::min(rest_.find_first_of("0123456789 \t,./-'()"), rest_.size());
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (word == "t") return isTimeNext_ = true;
    if (const int month = numberOfName(word, kMonthNames)) return std::exchange(month_, month) == 0;
    const auto* zone = std::ranges::find(kZoneNames, word, [](const auto& z) { return z.first; });
    if (zone != kZoneNames.end()) {
      if (!hasOffset_) zone_ = zone->second * 3600;
      return second_.has_value();
    }
    return numberOfName(word, kWeekdayNames) > 0 || std::ranges::count(kFillerWords, word) > 0;
  }

  bool startsWithAmOrPm() const {
    const std::string_view ahead = trimBlanks(rest_);
    return ahead.starts_with("am") || ahead.starts_with("pm") || ahead.starts_with("a.m") ||
           ahead.starts_with("p.m");
  }

  bool take(std::string_view prefix) {
    const bool isThere = rest_.starts_with(prefix);
    if (isThere) rest_.remove_prefix(prefix.size());
    return isThere;
  }

  std::string_view takeDigits() {
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, isDigit));
    rest_.remove_prefix(digits.size());
    return digits;
  }

  std::string buffer_;
  std::string_view rest_;
  bool isValid_ = false;
  bool isTimeNext_ = false;                  // After ISO 8601's T.
  std::array<std::string_view, 3> numbers_;  // Of the date.
  int count_ = 0;
  int month_ = 0;  // If it is given by name.
  int32_t unixDay_ = 0;
  std::optional<double> second_;
  int32_t zone_ = 0;
  bool hasOffset_ = false;
};

}  // namespace

int64_t DateTime::part(TableInput::DatePart part) const {
  constexpr int kDaysAfterMonday = 3;  // 1970-01-01 was a Thursday.
  const int64_t week = floorOfQuotient(day + kDaysAfterMonday, 7);
  const int64_t minute = std::min<int64_t>(static_cast<int64_t>(second), kSecondsPerDay - 1) / 60;
  switch (part) {
    case TableInput::YEAR: return static_cast<int>(calendarOf(day).year());
    case TableInput::MONTH: return static_cast<unsigned>(calendarOf(day).month());
    case TableInput::DAY: return static_cast<unsigned>(calendarOf(day).day());
    case TableInput::WEEKDAY: return day + kDaysAfterMonday - 7 * week;
    case TableInput::HOUR: return minute / 60;
    case TableInput::MINUTE: return minute % 60;
    case TableInput::CALENDAR_WEEK: return week;
    case TableInput::CALENDAR_HOUR: return int64_t{24} * day + minute / 60;
    case TableInput::CALENDAR_DAY: break;
  }
  return day;
}

double DateTime::shareOfYear() const {
  const chrono::year year = calendarOf(day).year();
  return (day - dayNumber(year / 1 / 1)) / (year.is_leap() ? 366.0 : 365.0);
}

double DateTime::shareOfMonth() const {
  const chrono::year_month_day date = calendarOf(day);
  const auto days = static_cast<unsigned>((date.year() / date.month() / chrono::last).day());
  return (static_cast<unsigned>(date.day()) - 1.0) / days;
}

std::optional<DateTime> parseDate(std::string_view cell, DateOrder order) {
  return DateFields(cell).read(order);
}

std::optional<DateTime> parseDateOrMissing(std::string_view cell, DateOrder order) {
  if (const std::optional<DateTime> date = parseDate(cell, order)) return date;
  // pandas and MySQL have markers of their own.
  if (isMissing(cell) || cell == "NaT" || cell.starts_with("0000-00-00")) return std::nullopt;
  if (!isDate(cell))
    fail("expected a date or a time, such as 2024-01-31 14:30, but got '{:.40}'", cell);
  if (order != DMY && order != MDY && (parseDate(cell, DMY) || parseDate(cell, MDY))) {
    fail(
        "'{:.40}' may have the day or the month first, and the column does not show which; give "
        "order=\"dmy\" or order=\"mdy\"",
        cell);
  }
  if (!parseDate(cell, DMY) && !parseDate(cell, MDY))
    fail("'{:.40}' is a date only if the year is first; if it is, give order=\"ymd\"", cell);
  fail("'{:.40}' is no date with the {} first, as order= or the column's other dates have it", cell,
       order == DMY ? "day" : "month");
}

bool isDate(std::string_view cell) {
  const DateFields fields(cell);
  return fields.read(DMY) || fields.read(MDY) || fields.read(YMD);
}

bool dependsOnOrder(std::string_view cell) { return DateFields(cell).dependsOnOrder(); }

DateOrder orderShownBy(std::string_view cell) {
  const DateFields fields(cell);
  const bool fitsDayFirst = fields.read(DMY).has_value();
  if (fitsDayFirst == fields.read(MDY).has_value()) return UNKNOWN_ORDER;
  return fitsDayFirst ? DMY : MDY;
}

}  // namespace paddle
