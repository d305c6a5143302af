// Subscripts and the ARRAY_ functions.
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/declare.h"

namespace nq::sql::arrays_family {
namespace {

using Arguments = std::vector<Argument>;
using Text = std::string_view;

// The engine's position, which counts from 1, for an index that counts from `first`.
const Kernel kPosition("array_position", {kInt64, kInt64, kInt64}, kInt64,
                       EachRow([](Fail fail, int64_t length, int64_t index,
                                  int64_t first) -> std::optional<int64_t> {
                         if (index >= first && index - first < length) return index - first + 1;
                         return fail("Array index {} is out of bounds ({})", index,
                                     index < first ? "underflow" : "overflow");
                       }));

// The same for an end of a slice, which counts from the back if negative and may lie outside the array.
const Kernel kSliceEnd("array_slice_end", {kInt64, kInt64, kInt64}, kInt64,
                       EachRow([](int64_t length, int64_t offset, int64_t least) {
                         return std::max(std::min(offset < 0 ? length + offset : offset, length) + 1, least);
                       }));

void DeclareSubscript(std::string_view name, int64_t first, bool safe) {
  Scalar(name, safe ? Fails::kNever : Fails::kOnData)
      .Displayed("operator []")
      .Takes({kArrayOfT, kInt64}, kT)
      .LowersSafely([=](const Call& call) {
        const std::optional<Value>& index = call.arguments[1].value;
        if (safe && index && !index->is_null() && index->int64() >= first &&
            index->int64() < limits::kGeneratedArrayElements) {
          return fmt::format("list_extract({}, {})", call.sql(0), index->int64() - first + 1);
        }
        const auto extract = [&](const Arguments& x) {
          return Apply(
              "list_extract",
              {x[0].sql, kPosition({Apply("len", {x[0].sql}), x[1].sql, std::to_string(first)}, safe)});
        };
        return IsCheap(call.arguments[0]) ? extract(call.arguments) : Bind(call.arguments, extract);
      });
}

void DeclareEnd(const char* name, const char* which, int position) {
  Scalar(name).Takes({kArrayOfT}, kT).Lowers([=](const Call& call) {
    const std::string message = fmt::format("{} cannot get the {} element of an empty array", name, which);
    return Let(call.arguments, [&](const Arguments& x) {
      return fmt::format("(CASE WHEN len({0}) = 0 THEN {1} ELSE list_extract({0}, {2}) END)", x[0].sql,
                         call.safe ? "NULL" : Raise(engine::StringSql(message), call.result), position);
    });
  });
}

std::optional<std::string> JoinElements(Fail fail, const List<Text>& items, Text separator,
                                        std::optional<Text> null_text) {
  std::string joined;
  bool first = true;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items.IsNull(i) && !null_text) continue;
    if (!std::exchange(first, false)) joined += separator;
    joined += items.IsNull(i) ? *null_text : items[i];
    if (joined.size() > limits::kValueBytes) {
      return fail("Output of ARRAY_TO_STRING exceeds max allowed output size of {}MB",
                  limits::kValueBytes / limits::kMiB);
    }
  }
  return joined;
}

void Declare() {
  DeclareSubscript(op::kOffset, 0, false);
  DeclareSubscript(op::kOrdinal, 1, false);
  DeclareSubscript(op::kSafeOffset, 0, true);
  DeclareSubscript(op::kSafeOrdinal, 1, true);
  DeclareEnd("ARRAY_FIRST", "first", 1);
  DeclareEnd("ARRAY_LAST", "last", -1);

  Scalar("ARRAY_LENGTH", Fails::kNever).Takes({kArrayOfT}, kInt64).Native("len($1)");
  Scalar("ARRAY_REVERSE", Fails::kNever).Takes({kArrayOfT}, kArrayOfT).Native("list_reverse($1)");
  Scalar("ARRAY_SLICE").Takes({kArrayOfT, kInt64, kInt64}, kArrayOfT).LowersSafely([](const Call& call) {
    return Let(call.arguments, [](const Arguments& x) {
      const std::string length = Apply("len", {x[0].sql});
      return Apply("list_slice",
                   {x[0].sql, kSliceEnd({length, x[1].sql, "1"}), kSliceEnd({length, x[2].sql, "0"})});
    });
  });
  for (const TypeKind kind : {kString, kBytes}) {
    Scalar("ARRAY_TO_STRING", Fails::kNever)
        .With(kKeepsCollation)
        .Takes({Type::Array(kind), kind}, kind)
        .Runs([](Fail fail, const List<Text>& items, Text separator) {
          return JoinElements(fail, items, separator, {});
        })
        .Takes({Type::Array(kind), kind, kind}, kind)
        .Runs([](Fail fail, const List<Text>& items, Text separator, Text null_text) {
          return JoinElements(fail, items, separator, null_text);
        });
  }
}

const Family family("array", Declare);

}  // namespace
}  // namespace nq::sql::arrays_family
