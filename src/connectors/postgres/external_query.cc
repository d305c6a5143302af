// EXTERNAL_QUERY(connection, sql[, options]). It asks the database for the columns while the query is
// analysed, and for the rows each time that they are scanned.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/registered.h"
#include "connectors/postgres/login.h"
#include "connectors/postgres/query_source.h"
#include "model/connection.h"
#include "model/names.h"
#include "sql/analyzer/names.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/accounting/meter.h"
#include "warehouse/connections/connections.h"
#include "warehouse/operation.h"
#include "warehouse/sources/table_function.h"

namespace nq::connectors {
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
void UseLocation(warehouse::Operation& operation, const ConnectionName& connection) {
  const bool strict = operation.services().settings.strict;
  const auto is_paired_with = [&](const std::string& location) {
    return !strict && LocationReaches(location, connection.location);
  };
  const std::string own = CanonicalLocation(connection.location);
  const bool is_multi_region = own == "US" || own == "EU";
  if (is_multi_region || !(is_paired_with("US") || is_paired_with("EU"))) operation.SuggestLocation(own);
  const std::string& location = operation.context().location;
  if (location.empty() || location == own || is_paired_with(location)) return;
  throw Error(Reason::kNotFound, fmt::format("Not found: Connection {} was not found in location {}",
                                             connection.ToString(), location));
}

sql::TableSource Bind(warehouse::Operation& operation, const std::vector<Value>& arguments) {
  if (arguments.size() < 2 || arguments.size() > 3 ||
      !std::all_of(arguments.begin(), arguments.end(), IsText)) {
    throw Invalid("It takes a connection, a query and optionally options, each a STRING that is not NULL");
  }
  const ExternalConnection connection = warehouse::UseConnection(operation, arguments[0].string());
  UseLocation(operation, connection.name);
  const PostgresQuery query{LoginOf(connection, connection.InstanceName(), operation.services().settings),
                            arguments[1].string(),
                            arguments.size() == 3 ? DecimalKind(arguments[2].string()) : TypeKind::kNumeric,
                            operation.context().cancel};
  sql::TableSource source;
  source.name = "EXTERNAL_QUERY";
  source.schema = query.Describe();
  source.relation = operation.runner().Scannable(
      source.schema, [query, schema = source.schema] { return query.Open(schema); });
  return source;
}

sql::TableSource ExternalQuery(warehouse::Operation& operation, warehouse::Meter& /*meter*/,
                               const std::vector<Value>& arguments, Position position) {
  try {
    return Bind(operation, arguments);
  } catch (const Error& error) {
    if (error.reason != Reason::kInvalid && error.reason != Reason::kInvalidQuery) throw;
    throw QueryError("Invalid table-valued function external_query " + error.message, position);
  }
}

const Registered<warehouse::TableFunction> kExternalQuery({"EXTERNAL_QUERY", ExternalQuery});

}  // namespace

}  // namespace nq::connectors
