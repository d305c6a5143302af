#include <gtest/gtest.h>
#include <cmath>
#include <limits>
#include <random>
#include "base/text.h"
#include "engine/database.h"
#include "engine/sql_text.h"
#include "sql/functions/function.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using enum TypeKind;

// Values at the edges of the type, as text. None for a type that this test passes over.
std::vector<std::string> EdgesOf(TypeKind kind) {
  switch (kind) {
    case kInt64:
      return {"0", "-1", "2", "9223372036854775807", "-9223372036854775808"};
    case kFloat64:
      return {"0", "-1.5", "1.7e308", "5e-324", "inf", "nan"};
    case kNumeric:
      return {"0", "-0.5", "99999999999999999999999999999.999999999"};
    case kBigNumeric:
      return {"0", "-0.5", "5.7e38"};
    case kBool:
      return {"true", "false"};
    case kString:
    case kBytes:
      return {"", "a", "\\", "(%", "é漢", "1.2.3"};
    case kDate:
      return {"0001-01-01", "9999-12-31"};
    case kDatetime:
    case kTimestamp:
      return {"0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"};
    case kJson:
      return {"null", "1e300", "\"a\"", "[1]", "{\"a\": {}}"};
    default:
      return {};
  }
}

std::optional<Value> Draw(const Type& type, std::mt19937& random) {
  if (type.is(kArray)) {
    const std::optional<Value> item = Draw(type.element(), random);
    return item ? std::optional(Value(type, std::vector(random() % 3, *item))) : std::nullopt;
  }
  const std::vector<std::string> edges = EdgesOf(type.kind());
  if (edges.empty()) return std::nullopt;
  const size_t pick = random() % (edges.size() + 1);
  if (pick == edges.size()) return Value::Null(type);
  return type.is(kBytes) ? Value(type, edges[pick]) : FromText(type, edges[pick]);
}

// A query that calls the signature on columns with random edge values; nothing if it has a type without any.
std::optional<std::string> RandomCalls(const Signature& signature, const Type& any, std::mt19937& random) {
  const auto type_of = [&](const Parameter& parameter) {
    if (parameter.shape == Parameter::Shape::kFixed) return parameter.type;
    return parameter.shape == Parameter::Shape::kArrayOfT || parameter.shape == Parameter::Shape::kAnyArray
               ? Type::Array(any)
               : any;
  };
  const Context context;
  Call call{context, {}, type_of(signature.result)};
  std::vector<std::string> rows(100);
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.shape == Parameter::Shape::kRangeOfT) return std::nullopt;
    for (std::string& row : rows) {
      const std::optional<Value> value = Draw(type_of(parameter), random);
      if (!value) return std::nullopt;
      row += (row.empty() ? "" : ", ") + engine::LiteralSql(*value);
    }
    call.arguments.push_back({engine::ColumnName(call.size()), type_of(parameter)});
  }
  if (call.arguments.empty() || signature.compute_result) return std::nullopt;
  return "SELECT count(DISTINCT " + LowerCall(signature, call) + ") FROM (VALUES (" + Join(rows, "), (") +
         ")) t(" + engine::ColumnList(call.size()) + ")";
}

TEST(DeclaredFaults, WhatIsDeclaredNeverToFailTakesEveryValue) {
  engine::Database database({}, AllKernels());
  engine::Connection connection(database);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  int checked = 0;
  for (const Function* function : AllFunctions()) {
    for (const Signature& signature : function->signatures) {
      if (signature.fails != Fails::kNever) continue;
      const std::optional<std::string> query =
          RandomCalls(signature, checked % 2 == 0 ? kFloat64 : kString, random);
      if (!query) continue;
      EXPECT_NO_THROW(connection.Execute(*query)) << function->name << " (" << checked << ")";
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

}  // namespace
}  // namespace nq::sql
