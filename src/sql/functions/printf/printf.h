#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/civil.h"
#include "types/value.h"

namespace nq::sql {

// The pattern of FORMAT. Every method throws QueryError.
class PrintfPattern {
 public:
  static PrintfPattern Compile(std::string_view pattern);

  // Nothing stands for an untyped NULL.
  void CheckTypes(std::span<const std::optional<Type>> types) const;
  // Nothing if an argument is NULL, other than one of %t or %T.
  std::optional<std::string> Apply(std::span<const Value> arguments, const TimeZone& zone) const;

  // "%[flags][width][.precision]letter", after some text.
  struct Specifier {
    static constexpr int64_t kAbsent = -1;
    static constexpr int64_t kFromArgument = -2;
    bool has(char flag) const { return flags.find(flag) != std::string::npos; }

    std::string text_before;
    std::string flags;
    int64_t width = kAbsent;
    int64_t precision = kAbsent;
    char letter = 0;
  };

 private:
  void CheckCount(size_t count) const;
  void CheckType(size_t index, const Type& type) const;

  std::string pattern_;
  std::vector<Specifier> specifiers_;
  std::string text_after_;
  std::string argument_letters_;  // for each argument, that of the specifier which takes it, or "*"
};

}  // namespace nq::sql
