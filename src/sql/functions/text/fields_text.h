#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Writes and reads single fields of dates and times, for both families of format elements.
// A Take function removes what it read from the front of `text`, and gives nothing if that is not there.
namespace nq::sql {

// With `fill` on the left up to `width`.
void AppendPadded(int64_t value, int width, char fill, std::string& out);
// The first `digits` digits of a fraction of a second.
void AppendFraction(int micros, int digits, std::string& out);

struct FieldRange {
  int min_digits;
  int max_digits;
  int64_t min;
  int64_t max;
};

std::optional<int64_t> TakeNumber(std::string_view& text, const FieldRange& range);
// As microseconds; digits past the sixth are dropped.
std::optional<int> TakeFraction(std::string_view& text, int min_digits, int max_digits);
// In any case.
bool TakeWord(std::string_view& text, std::string_view word);
// The index of the name, of which `letters` are written.
std::optional<int> TakeName(std::string_view& text, std::span<const std::string_view> names,
                            size_t letters = std::string_view::npos);

}  // namespace nq::sql
