// RANGE and the RANGE_ functions. An unbounded end is NULL.
#include <fmt/format.h>

#include "engine/sql_text.h"
#include "sql/functions/declare.h"

namespace nq::sql::ranges_family {
namespace {

using Arguments = std::vector<Argument>;

constexpr const char* kOverlap = "coalesce(($1).f1 < ($2).f2, true) AND coalesce(($2).f1 < ($1).f2, true)";

std::string UnlessNull(std::string_view sql) {
  return fmt::format("CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN {} END", sql);
}

std::string Construct(const Call& call) {
  return Let(call.arguments, [&](const Arguments& ends) {
    return fmt::format(
        "(CASE WHEN {} >= {} THEN {} ELSE {} END)", ends[0].sql, ends[1].sql,
        Raise(engine::StringSql("Range start element must be smaller than range end element"), call.result),
        StructSql(SqlOf(ends)));
  });
}

std::string Intersect(const Call& call) {
  return Let(call.arguments, [&](const Arguments& ranges) {
    const std::string message = fmt::format(
        "'Provided RANGE inputs: ' || {} || ' and ' || {} || ' do not overlap. Please check RANGE_OVERLAPS "
        "before "
        "calling RANGE_INTERSECT'",
        LowerCast(ranges[0], kString, call.context), LowerCast(ranges[1], kString, call.context));
    // The engine's greatest and least pass over NULL, as an unbounded end needs.
    const std::string pattern =
        fmt::format("CASE WHEN {} THEN {} ELSE $3 END", kOverlap,
                    StructSql({"greatest(($1).f1, ($2).f1)", "least(($1).f2, ($2).f2)"}));
    return '(' +
           Substitute(UnlessNull(pattern), {ranges[0].sql, ranges[1].sql, Raise(message, call.result)}) + ')';
  });
}

void Declare() {
  for (const TypeKind kind : {kDate, kDatetime, kTimestamp}) {
    Scalar("RANGE").Takes({kind, kind}, Type::Range(kind)).Lowers(Construct);
  }
  Scalar("RANGE_START", Fails::kNever).Takes({kRangeOfT}, kT).Native("($1).f1");
  Scalar("RANGE_END", Fails::kNever).Takes({kRangeOfT}, kT).Native("($1).f2");
  Scalar("RANGE_OVERLAPS", Fails::kNever).Takes({kRangeOfT, kRangeOfT}, kBool).Native(UnlessNull(kOverlap));
  Scalar("RANGE_INTERSECT").Takes({kRangeOfT, kRangeOfT}, kRangeOfT).Lowers(Intersect);
  Scalar("RANGE_CONTAINS", Fails::kNever)
      .Takes({kRangeOfT, kRangeOfT}, kBool)
      .Native(UnlessNull(
          "coalesce(($1).f1 <= ($2).f1, ($1).f1 IS NULL) AND coalesce(($2).f2 <= ($1).f2, ($1).f2 IS NULL)"))
      .Takes({kRangeOfT, kT}, kBool)
      .Native(UnlessNull("coalesce(($1).f1 <= $2, true) AND coalesce($2 < ($1).f2, true)"));
}

const Family family("range", Declare);

}  // namespace
}  // namespace nq::sql::ranges_family
