#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nq::cli {

// A date as people write it, with any time of day: "2024/1/31", "31.01.2024 9:30", "Jan 31, 2024 9:30 PM".
struct WrittenDate {
  // Nothing unless the text is a date in at least one order.
  static std::optional<WrittenDate> Read(std::string_view text);

  // "2024-01-31" under each order of day and month; empty where that gives no date. They are the same if the
  // spelling leaves no doubt.
  std::string day_first;
  std::string month_first;
  std::string time;         // "21:30:00" and any zone; empty if there is none
  bool short_year = false;  // its century is unknown
};

// "21:30:00" for "9:30 PM" or "21:30:00". Nothing if the text is no time of day.
std::optional<std::string> PlainTime(std::string_view text);

}  // namespace nq::cli
