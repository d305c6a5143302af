#include "statements/clones.h"

#include "base/json_fields.h"
#include "catalog/rows.h"
#include "statements/row_policies.h"
#include "statements/stored_tables.h"
#include "types/text_form.h"

namespace nq::statements {

catalog::Table DefinitionOf(const catalog::Table& source, const catalog::TableName& name) {
  Json properties = source.properties.json();
  for (const char* member : {"expirationTime", "snapshotDefinition", "cloneDefinition", "view",
                             "materializedView", "externalDataConfiguration"}) {
    properties.erase(member);
  }
  return {.name = name, .schema = source.schema, .properties = catalog::Properties(std::move(properties))};
}

catalog::Table CopyOf(Scope& scope, catalog::Transaction& transaction, const catalog::TableName& source,
                      std::optional<int64_t> as_of, const catalog::TableName& name, CopyKind kind) {
  const TableVersion version = FindVersion(scope, source, as_of);
  const catalog::Table& base = *version.table;
  if (!version.partition.empty()) throw Invalid("A partition cannot be cloned: " + source.ToString());
  if ((base.kind != catalog::TableKind::kTable && base.kind != catalog::TableKind::kSnapshot) ||
      base.result) {
    throw catalog::WrongKind(base);
  }
  RequireFullAccess(scope.context().caller, base);
  catalog::Table table = DefinitionOf(base, name);
  table.internal = WithPoliciesOf(base, table.internal);
  if (kind != CopyKind::kCopy) {
    const bool is_snapshot = kind == CopyKind::kSnapshot;
    const int64_t micros = version.as_of.value_or(scope.context().start_micros);
    Json origin;
    origin["baseTableReference"] = ToJson(base.name);
    origin[is_snapshot ? "snapshotTime" : "cloneTime"] =
        Spell(WriteDatetime, micros / 1000 * 1000, 'T') + "Z";
    table.properties =
        table.properties.With(is_snapshot ? "snapshotDefinition" : "cloneDefinition", std::move(origin));
    if (is_snapshot) table.kind = catalog::TableKind::kSnapshot;
  }
  if (!scope.request().dry_run && !catalog::BorrowRows(transaction, table, base))
    catalog::MoveRows(transaction, table, base);
  return table;
}

}  // namespace nq::statements
