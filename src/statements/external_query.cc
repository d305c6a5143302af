#include "statements/external_query.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "connectors/postgres/query_source.h"
#include "statements/database_connection.h"

namespace nq::statements {
namespace {

bool IsText(const Value& value) { return value.type().is(TypeKind::kString) && !value.is_null(); }

TypeKind DecimalKind(const std::string& options_text) {
  constexpr std::string_view kOption = "default_type_for_decimal_columns";
  const Json options = ParseJson(options_text);
  if (!options.is_object()) throw Invalid("The options must be a JSON object");
  for (const auto& option : options.items()) {
    if (option.key() != kOption) throw Invalid(fmt::format("Unknown option '{}'", option.key()));
  }
  const std::string name = FindString(options, kOption).value_or("numeric");
  const auto kind = KindFromName(name);
  if (kind == TypeKind::kNumeric || kind == TypeKind::kBigNumeric || kind == TypeKind::kFloat64 ||
      kind == TypeKind::kString) {
    return *kind;
  }
  throw Invalid(
      fmt::format("'{}' is not a valid {}; use float64, numeric, bignumeric or string", name, kOption));
}

// BigQuery wants the connection where the query runs. Unless strict, one that an export from a multi-region
// can use also serves that multi-region's queries, and so leaves the location open.
void UseLocation(Scope& scope, const catalog::ConnectionName& connection) {
  const bool strict = scope.services().settings.strict;
  const auto is_paired_with = [&](const std::string& location) {
    return !strict && LocationReaches(location, connection.location);
  };
  const std::string own = catalog::CanonicalLocation(connection.location);
  const bool is_multi_region = own == "US" || own == "EU";
  if (is_multi_region || !(is_paired_with("US") || is_paired_with("EU"))) scope.SuggestLocation(own);
  const std::string& location = scope.context().location;
  if (location.empty() || location == own || is_paired_with(location)) return;
  throw Error(Reason::kNotFound, fmt::format("Not found: Connection {} was not found in location {}",
                                             connection.ToString(), location));
}

sql::TableSource Bind(Scope& scope, const std::vector<Value>& arguments) {
  if (arguments.size() < 2 || arguments.size() > 3 ||
      !std::all_of(arguments.begin(), arguments.end(), IsText)) {
    throw Invalid("It takes a connection, a query and optionally options, each a STRING that is not NULL");
  }
  const catalog::Connection connection = UseConnection(scope, arguments[0].string());
  UseLocation(scope, connection.name);
  const connectors::PostgresQuery query{
      LoginOf(connection, InstanceOf(connection), scope.services().settings), arguments[1].string(),
      arguments.size() == 3 ? DecimalKind(arguments[2].string()) : TypeKind::kNumeric,
      scope.context().cancel};
  sql::TableSource source;
  source.name = "EXTERNAL_QUERY";
  source.schema = query.Describe();
  source.relation =
      scope.Scannable(source.schema, [query, schema = source.schema] { return query.Open(schema); });
  return source;
}

}  // namespace

sql::TableSource ExternalQuery(Scope& scope, const std::vector<Value>& arguments, Position position) {
  try {
    return Bind(scope, arguments);
  } catch (const Error& error) {
    if (error.reason != Reason::kInvalid && error.reason != Reason::kInvalidQuery) throw;
    throw QueryError("Invalid table-valued function external_query " + error.message, position);
  }
}

}  // namespace nq::statements
