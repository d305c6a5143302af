#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/functions/call.h"

// Pieces of the engine's SQL with BigQuery's meaning, for lowering and for the families.
namespace nq::sql {

// "name(a, b)".
std::string Apply(std::string_view name, const std::vector<std::string>& arguments);
// Replaces $1 to $9, and $* with all of them.
std::string Substitute(std::string_view pattern, const std::vector<std::string>& arguments);
std::vector<std::string> SqlOf(const std::vector<Argument>& arguments);
std::string NullSql(const Type& type);
// A field of a STRUCT, or an end of a RANGE, counted from 0.
Argument FieldOf(const Argument& whole, size_t index);
// A STRUCT or RANGE that is not NULL.
std::string StructSql(const std::vector<std::string>& fields);

// The INT64, once it is known to lie within the bounds; if not, the query fails with "<what> must ...".
std::string RequireWithin(const Argument& count, int64_t low, int64_t high, std::string_view what);
// Fails the query with the STRING `message` when it is evaluated. Has the type, and TRY catches it.
std::string Raise(std::string_view message, const Type& type);

// Whether repeating the argument costs nothing: it is a constant, a column or a field of one.
bool IsCheap(const Argument& argument);
// Evaluates each argument once, and gives `body` stand-ins that it may repeat. The body becomes a lambda,
// so it may hold no subquery, aggregate or window function of its own; the arguments may.
std::string Let(const std::vector<Argument>& arguments,
                const std::function<std::string(const std::vector<Argument>&)>& body);
// Let, for a body that names the stand-ins inside a lambda, where the engine cannot see an outer query's
// columns.
std::string Bind(const std::vector<Argument>& arguments,
                 const std::function<std::string(const std::vector<Argument>&)>& body);
// The ARRAY with `body` applied to each element.
std::string Transform(const Argument& array, const std::function<std::string(const Argument&)>& body);
// The three-valued OR of an ARRAY<BOOL>; FALSE if it is empty or NULL.
std::string AnyIsTrue(const std::string& conditions);
// A name for a lambda's variable that nothing else has.
std::string FreshVariable();
// How many such names this thread has made. SQL holds a lambda if the count grew while it was written.
uint64_t VariablesMade();

struct CastOptions {
  bool safe = false;
  std::optional<Argument> format;
  std::optional<Argument> time_zone;
};
// CAST or a coercion. Requires CanCast, or CanCastWithFormat if there is a format.
std::string LowerCast(const Argument& value, const Type& to, const Context& context,
                      const CastOptions& options = {});

// `a = b`, for two of one type. With `null_is_false`, as in ON and WHERE, FALSE may stand for NULL, and the
// result is a conjunction that the engine can hash on.
std::string Equal(const Argument& a, const Argument& b, bool null_is_false = false);
// Whether the engine's own `=` and IN are right for the type: no NaN, collation, INTERVAL or STRUCT.
bool HasNativeEquality(const Type& type);

// The arguments, each with the collations of all.
std::vector<Argument> ShareCollation(std::vector<Argument> arguments);

// What to group, partition or deduplicate by, or to compare with IS NOT DISTINCT FROM. It is `value.sql`
// itself unless the type holds a collation or an INTERVAL; then take ANY_VALUE of the value beside it.
std::string GroupingKey(const Argument& value);
// BYTES, never NULL, that are equal where the grouping keys are.
std::string GroupingBytes(const Argument& value);
// One or more terms of an ORDER BY, each with its direction and place for NULL.
std::vector<std::string> SortTerms(const SortKey& key);
// One value that the engine orders as BigQuery orders the argument, NULL if it is; for list_sort and arg_max.
std::string Sortable(const Argument& value);

}  // namespace nq::sql
