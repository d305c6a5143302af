#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/seeds/numbers.h"
#include "types/type.h"

namespace nq::cli {

// One column of a CSV seed. It sees all of its values, settles how they are spelled, and then respells each
// as a load reads it. Values come without padding.
class SeedColumn {
 public:
  void See(std::string_view value, int64_t line);

  // Whether every value so far is a boolean, or a number, or a date, or a time.
  bool is_typed() const;
  // Whether the column is typed, and would stay so with this value.
  bool Takes(std::string_view value) const;
  // Whether its numbers can only be read with a decimal comma.
  bool needs_decimal_comma() const { return families_ == kNumber && !point_.fits && with_comma_.line != 0; }
  bool needs_decimal_point() const { return families_ == kNumber && point_.fits && !comma_.fits; }

  // What the rest of the file says about numbers.
  struct Hints {
    char separator = ',';
    bool decimal_comma = false;  // another column needs one
    bool decimal_point = false;
  };
  // Returns the column's type, which is `declared` if there is one. Throws Invalid if the values can be read
  // in two ways.
  TypeKind Settle(const std::string& name, std::optional<TypeKind> declared, Hints hints);
  // Empty for NULL.
  std::string Respell(std::string_view value) const;

 private:
  enum Family : uint8_t { kBool = 1, kNumber = 2, kDate = 4, kTime = 8, kText = 16 };
  struct Example {
    void Keep(std::string_view text, int64_t at);
    std::string value;
    int64_t line = 0;  // 0 if there is none
  };
  struct NumberReading {
    bool fits = true;
    NumberType type;
  };

  bool SeeNumber(std::string_view value, int64_t line);
  bool SeeDate(std::string_view value, int64_t line);
  TypeKind SettleNumbers(const std::string& name, Hints hints);
  TypeKind SettleDates(const std::string& name) const;

  unsigned families_ = 0;
  TypeKind kind_ = TypeKind::kString;

  NumberReading point_;
  NumberReading comma_;
  bool has_non_finite_ = false;
  Example with_comma_;
  Example with_point_;
  char decimal_mark_ = '.';

  bool has_time_ = false;
  Example only_day_first_;
  Example only_month_first_;
  Example either_order_;
  Example short_year_;
};

}  // namespace nq::cli
