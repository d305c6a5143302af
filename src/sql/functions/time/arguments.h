#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/functions/function.h"
#include "sql/functions/row_kernel.h"
#include "sql/functions/time/date_part.h"
#include "sql/functions/zone_argument.h"
#include "types/civil.h"

// What the families of dates and times share: their keyword and time zone arguments, and range checks.
namespace nq::sql {

// A check that the keyword at `index` is a part for which `allowed` holds.
decltype(Signature::check) AllowParts(std::string function, size_t index, bool (*allowed)(DatePart));

// For Declaration::When, on the signatures that a function borrows from its kin, as DATE_ADD does for a
// TIMESTAMP: a string or NULL stands for the function's own type.
bool HasTypedTime(std::span<const Operand> operands);

// The value, if it is within the years 1 to 9999.
std::optional<int32_t> CheckedDate(Fail fail, int64_t days);
std::optional<int64_t> CheckedMicros(Fail fail, int64_t micros);

}  // namespace nq::sql
