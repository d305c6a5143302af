#include "statements/external_table.h"

#include <fmt/format.h>

#include "base/json_fields.h"
#include "formats/file_source.h"
#include "stores/object_store.h"

namespace nq::statements {
namespace {

// Names the table in what its files throw, and leads with the bad row, as a query shows only one message.
class TableFiles final : public engine::BatchSource {
 public:
  TableFiles(std::string name, const formats::InputFiles& input, const formats::ReadOptions& options,
             const std::shared_ptr<CancelToken>& cancel)
      : name_(std::move(name)), files_(input, options, cancel) {}

  const Schema& schema() const override { return files_.schema(); }

  std::optional<engine::Batch> Next() override {
    try {
      return files_.Next();
    } catch (const Error& error) {
      if (error.reason != Reason::kInvalid) throw;
      const std::string& cause = error.details.empty() ? error.message : error.details.back().message;
      throw Invalid(fmt::format("Error while reading table: {}{}", name_, cause.substr(cause.find(','))));
    }
  }

 private:
  std::string name_;
  formats::FileSource files_;
};

formats::InputFiles FilesOf(Scope& scope, const formats::ReadOptions& options) {
  if (options.schema.empty() && !options.autodetect && !options.self_describing()) {
    throw Invalid("The external table has no schema: give one, or set autodetect");
  }
  return formats::InputFiles::Find(scope.store(), options, !options.schema.empty());
}

}  // namespace

sql::TableSource ExternalTableSource(Scope& scope, const catalog::Table& table) {
  auto options =
      formats::ReadOptions::FromJson(RequireObject(table.properties.json(), "externalDataConfiguration"));
  if (!table.schema.empty()) options.schema = table.schema;
  options.with_file_name = true;
  const formats::InputFiles input = FilesOf(scope, options);
  const std::string name =
      table.name.dataset.empty() ? table.name.table : table.name.dataset + "." + table.name.table;
  const auto open = [name, input, options, cancel = scope.context().cancel] {
    return std::make_unique<TableFiles>(name, input, options, cancel);
  };

  sql::TableSource source{.name = table.name.ToString(), .schema = open()->schema()};
  source.relation = scope.Scannable(source.schema, open);
  source.pseudo_columns = {{source.schema.back().name, TypeKind::kString}};
  source.schema.pop_back();
  return source;
}

Schema DetectExternalSchema(Scope& scope, const Json& external_data_configuration) {
  const auto options = formats::ReadOptions::FromJson(external_data_configuration);
  // As in BigQuery, the files need not exist yet where they have nothing to add.
  if (!options.schema.empty() && !options.hive) return options.schema;
  return formats::FileSource(FilesOf(scope, options), options, scope.context().cancel).schema();
}

}  // namespace nq::statements
