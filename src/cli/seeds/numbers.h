#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace nq::cli {

// The narrowest type that keeps every digit of some numbers, which are spelled as in JSON.
class NumberType {
 public:
  void See(std::string_view number);
  // Whole numbers too long for an INT64 are ids, and so STRING.
  TypeKind kind() const;

 private:
  bool whole_ = true;
  bool int64_ = true;
  bool float64_ = true;
  bool numeric_ = true;
  bool big_numeric_ = true;
};

// The number as JSON spells it, if the text is one with that decimal mark, a point or a comma. Its digits may
// be grouped in threes. A code with a leading zero or a plus sign is no number.
std::optional<std::string> PlainNumber(std::string_view text, char decimal_mark);

}  // namespace nq::cli
