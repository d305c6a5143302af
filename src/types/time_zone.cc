#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "platform/system.h"
#include "types/civil.h"
#include "types/digits.h"

namespace nq {

struct TimeZone::Rules {
  absl::TimeZone zone;
};

namespace {

// The zone files that come with the program give the same answers on every machine.
// Set before main, while there is only one thread.
[[maybe_unused]] const int kZoneFolderSet = setenv("TZDIR", (ProgramFolder() / "zoneinfo").c_str(),
                                                   /*replace=*/1);

constexpr absl::CivilSecond kEpoch(1970);

std::optional<int> ParseOffsetSeconds(std::string_view text) {
  const bool negative = digits::TakeSign(text);
  int64_t hours = 0;
  int64_t minutes = 0;
  if (!digits::TakeNumber(text, 1, 2, hours)) return std::nullopt;
  if ((digits::Take(text, ':') || !text.empty()) && !digits::TakeNumber(text, 1, 2, minutes))
    return std::nullopt;
  if (!text.empty() || minutes > 59 || hours * 60 + minutes > 14 * 60) return std::nullopt;
  return (negative ? -60 : 60) * static_cast<int>(hours * 60 + minutes);
}

// Abseil opens any path that it is given, and "localtime" is this machine's zone.
bool IsZoneName(std::string_view name) {
  const auto allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '/' || c == '_' || c == '-' || c == '+';
  };
  return !name.empty() && name.size() < 64 && name[0] >= 'A' && name[0] <= 'Z' &&
         std::all_of(name.begin(), name.end(), allowed);
}

absl::Time ToTime(int64_t timestamp) { return absl::FromUnixSeconds(FloorDiv(timestamp, kMicrosPerSecond)); }

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone found;
  if (EqualsIgnoreCase(name, "UTC")) return found;
  const std::string_view offset = name.starts_with("UTC") ? name.substr(3) : name;
  if (offset.starts_with('+') || offset.starts_with('-')) {
    const auto seconds = ParseOffsetSeconds(offset);
    if (!seconds) return std::nullopt;
    found.fixed_seconds_ = *seconds;
    return found;
  }
  // Kernels ask for the same zone on every row.
  thread_local const std::pair<const std::string, Rules>* last = nullptr;
  if (last == nullptr || last->first != name) {
    static std::mutex mutex;
    static std::map<std::string, Rules, std::less<>> loaded;
    Rules rules;
    if (!IsZoneName(name) || !absl::LoadTimeZone(name, &rules.zone)) return std::nullopt;
    const std::lock_guard lock(mutex);
    last = &*loaded.try_emplace(std::string(name), rules).first;
  }
  found.rules_ = &last->second;
  return found;
}

void TimeZone::CheckFiles() {
  const std::filesystem::path folder = std::getenv("TZDIR");
  for (const char* name :
       {"Africa/Cairo", "America/New_York", "Asia/Tokyo", "Australia/Sydney", "Europe/London", "GMT"}) {
    if (std::filesystem::exists(folder / name) && Find(name)) continue;
    throw Invalid(
        fmt::format("The time-zone files are missing or damaged: {} cannot be read. The folder zoneinfo must "
                    "stay beside the program.",
                    (folder / name).string()));
  }
}

TimeZone TimeZone::Named(std::string_view name) {
  if (const auto zone = Find(name)) return *zone;
  throw QueryError(name.empty() ? "Invalid empty time zone" : "Invalid time zone: " + std::string(name));
}

int TimeZone::OffsetSeconds(int64_t timestamp) const {
  return rules_ == nullptr ? fixed_seconds_ : rules_->zone.At(ToTime(timestamp)).offset;
}

std::string_view TimeZone::Abbreviation(int64_t timestamp) const {
  if (rules_ != nullptr) return rules_->zone.At(ToTime(timestamp)).zone_abbr;
  return fixed_seconds_ == 0 ? "UTC" : "";
}

int64_t TimeZone::ToTimestamp(int64_t datetime) const {
  if (rules_ == nullptr) return datetime - fixed_seconds_ * kMicrosPerSecond;
  const absl::Time time = rules_->zone.At(kEpoch + FloorDiv(datetime, kMicrosPerSecond)).pre;
  return absl::ToUnixSeconds(time) * kMicrosPerSecond + FloorMod(datetime, kMicrosPerSecond);
}

}  // namespace nq
