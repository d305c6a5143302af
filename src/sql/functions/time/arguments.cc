#include "sql/functions/time/arguments.h"

#include <fmt/format.h>

#include <algorithm>

namespace nq::sql {

decltype(Signature::check) AllowParts(std::string function, size_t index, bool (*allowed)(DatePart)) {
  return [function = std::move(function), index, allowed](std::span<const Operand> operands,
                                                          Position position) {
    if (index >= operands.size()) return;
    const std::string& keyword = operands[index].value->string();
    const auto part = DatePart::Find(keyword);
    if (!part && keyword != "NANOSECOND") {
      throw QueryError("A valid date part name is required but found " + keyword, operands[index].position);
    }
    if (!part || !allowed(*part)) {
      throw QueryError(fmt::format("{} does not support the {} date part", function, keyword), position);
    }
  };
}

bool HasTypedTime(std::span<const Operand> operands) {
  return std::ranges::any_of(operands, [](const Operand& operand) {
    return operand.type.kind() >= TypeKind::kDate && operand.type.kind() <= TypeKind::kTimestamp;
  });
}

std::optional<int32_t> CheckedDate(Fail fail, int64_t days) {
  if (!IsValidDate(days)) return fail("DATE value is out of allowed range: from 0001-01-01 to 9999-12-31");
  return static_cast<int32_t>(days);
}

std::optional<int64_t> CheckedMicros(Fail fail, int64_t micros) {
  if (!IsValidTimestamp(micros)) {
    return fail("Value is out of allowed range: from 0001-01-01 00:00:00 to 9999-12-31 23:59:59.999999");
  }
  return micros;
}

}  // namespace nq::sql
