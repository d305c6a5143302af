#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Dates and times. A DATE is days since 1970-01-01, a TIME microseconds since midnight, and a DATETIME or
// TIMESTAMP microseconds since 1970-01-01 00:00:00 (in UTC, for a TIMESTAMP).
namespace nq {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int32_t kMinDate = -719'162;   // 0001-01-01
inline constexpr int32_t kMaxDate = 2'932'896;  // 9999-12-31

constexpr bool IsValidDate(int64_t days) { return days >= kMinDate && days <= kMaxDate; }
constexpr bool IsValidTimestamp(int64_t micros) {
  return micros >= kMinDate * kMicrosPerDay && micros < (kMaxDate + 1) * kMicrosPerDay;
}

// For a positive divisor.
constexpr int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t FloorMod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

struct CivilDate {
  int year;
  int month;
  int day;
};

CivilDate ToCivil(int32_t days);
// Nothing unless the date exists, in the years 1 to 9999.
std::optional<int32_t> DateFromCivil(int64_t year, int64_t month, int64_t day);
int DaysInMonth(int year, int month);

// A named zone or a fixed offset. Cheap to copy, and thread-safe.
class TimeZone {
 public:
  TimeZone() = default;  // UTC
  // "America/Los_Angeles", "UTC", "+05:30", "-8", "UTC+3".
  static std::optional<TimeZone> Find(std::string_view name);
  // Throws QueryError("Invalid time zone: ...").
  static TimeZone Named(std::string_view name);
  // Throws Invalid unless the rules of named zones are installed.
  static void CheckFiles();

  int OffsetSeconds(int64_t timestamp) const;
  std::string_view Abbreviation(int64_t timestamp) const;  // "PST"; empty for a fixed offset other than UTC
  int64_t ToDatetime(int64_t timestamp) const {
    return timestamp + OffsetSeconds(timestamp) * kMicrosPerSecond;
  }
  // A skipped or repeated local time takes the offset from before the change.
  int64_t ToTimestamp(int64_t datetime) const;

 private:
  struct Rules;
  const Rules* rules_ = nullptr;
  int fixed_seconds_ = 0;
};

// Read the canonical forms, as literals and CAST do. Nothing if malformed or out of range.
std::optional<int32_t> ParseDate(std::string_view text);
std::optional<int64_t> ParseTime(std::string_view text);
std::optional<int64_t> ParseDatetime(std::string_view text);
std::optional<int64_t> ParseTimestamp(std::string_view text, const TimeZone& default_zone = {});

// Each writes at `out`, which has room for kMaxScalarText, and returns the end.
// A fraction of a second has 0, 3 or 6 digits unless said otherwise.
char* WriteDate(int32_t days, char* out);
char* WriteTime(int64_t micros, char* out);
char* WriteDatetime(int64_t micros, char separator, char* out);
// As CAST does: "2024-01-02 03:04:05.600+05:30".
char* WriteTimestamp(int64_t micros, const TimeZone& zone, char* out);
// As exported files do, with no trailing zeros: "2024-01-02 03:04:05.6 UTC".
char* WriteTimestampUtc(int64_t micros, char* out);

}  // namespace nq
