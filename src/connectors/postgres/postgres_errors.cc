#include "connectors/postgres/postgres_errors.h"

#include <fmt/format.h>

namespace nq::errors {

Error CannotConnect(const HostPort& address, std::string_view cause) {
  return QueryError(
      fmt::format("Connect to PostgreSQL server at {}:{} failed: {}", address.host, address.port, cause));
}

Error FromPostgres(std::string_view message) { return QueryError(fmt::format("PostgreSQL: {}", message)); }

Error NulForPostgres() { return QueryError("A name or query for PostgreSQL cannot hold a NUL character."); }

Error TypeNotForAlloyDb(const Field& field) {
  return QueryError(fmt::format("Type {} is not supported for AlloyDB exports. Field: {}",
                                KindName(field.type().kind()), field.name));
}

Error TargetTableNotFound(std::string_view table) {
  return {Reason::kNotFound,
          fmt::format("Not found: AlloyDB table {}. It must exist before the export, and its name is "
                      "case-sensitive.",
                      table)};
}

Error TargetColumnNotFound(std::string_view column, std::string_view table) {
  return QueryError(fmt::format("Column '{}' of the query is not in AlloyDB table {}.", column, table));
}

Error TargetColumnAmbiguous(std::string_view column, std::string_view table) {
  return QueryError(
      fmt::format("Column '{}' of the query is ambiguous: several columns of AlloyDB table {} differ from it "
                  "only in case.",
                  column, table));
}

Error TargetColumnTwice(std::string_view column, std::string_view table) {
  return QueryError(fmt::format("The query supplies column '{}' of AlloyDB table {} twice.", column, table));
}

Error TargetColumnOmitted(std::string_view column, std::string_view table) {
  return QueryError(fmt::format(
      "Column '{}' of AlloyDB table {} is NOT NULL and has no default, but the query does not supply it.",
      column, table));
}

Error UpsertWithoutKey(std::string_view table) {
  return QueryError(
      fmt::format("write_mode UPSERT needs a PRIMARY KEY or UNIQUE constraint on AlloyDB table {}.", table));
}

Error UpsertKeyOmitted(std::string_view column, std::string_view table) {
  return QueryError(fmt::format(
      "write_mode UPSERT needs the query to supply key column '{}' of AlloyDB table {}.", column, table));
}

Error ExternalQueryWithoutColumns() {
  return QueryError("The statement returns no columns; only queries that read are allowed");
}

Error ExternalTypeUnsupported(unsigned type_id, std::string_view column) {
  return QueryError(
      fmt::format("Postgres type (OID = {}) isn't supported now; cast column {} to text", type_id, column));
}

Error ExternalValueOutOfRange(const Field& field, std::string_view text) {
  return QueryError(fmt::format("PostgreSQL value '{}' in column {} is out of range for {}",
                                text.substr(0, 100), field.name, KindName(field.kind)));
}

Error ExternalSchemaChanged() {
  return QueryError("The columns of the external query changed while the statement ran");
}

}  // namespace nq::errors
