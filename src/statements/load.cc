#include "statements/load.h"

#include <fmt/format.h>

#include <deque>

#include "base/json_fields.h"
#include "catalog/partitioning.h"
#include "sql/lowering/lowering.h"
#include "sql/parser/parser.h"
#include "statements/logical_size.h"
#include "statements/table_writer.h"
#include "stores/object_store.h"

namespace nq::statements {
namespace {

class MeasuredSource final : public engine::BatchSource {
 public:
  explicit MeasuredSource(engine::BatchSource& source) : source_(source) {}

  const Schema& schema() const override { return source_.schema(); }
  std::optional<engine::Batch> Next() override {
    std::optional<engine::Batch> batch = source_.Next();
    if (batch) bytes_ += LogicalBytes(*batch, schema());
    return batch;
  }
  int64_t bytes() const { return bytes_; }

 private:
  engine::BatchSource& source_;
  int64_t bytes_ = 0;
};

Schema SchemaOfTarget(const catalog::Snapshot& snapshot, const Destination& destination) {
  const catalog::TablePtr table = snapshot.FindTable(catalog::Decorated(destination.name).name);
  return table != nullptr ? table->schema : Schema();
}

// Lets the table's schema stand in for one that the options lack, or guide the one found in the files.
void UseTableSchema(Schema table_schema, const Destination& destination, formats::ReadOptions& options) {
  const bool replaced = destination.write == WriteDisposition::kTruncate &&
                        catalog::Decorated(destination.name).name == destination.name;
  if (options.format == formats::SourceFormat::kDatastoreBackup && !replaced && !table_schema.empty()) {
    throw Invalid(
        "Cannot append a datastore backup to a table that already has a schema. Try using the WRITE_TRUNCATE "
        "write disposition to replace the existing table");
  }
  if (!options.schema.empty()) return;
  if (options.self_describing()) {
    if (!replaced) options.destination_schema = std::move(table_schema);
  } else if (!options.autodetect || destination.write == WriteDisposition::kTruncateData) {
    options.schema = std::move(table_schema);
  }
}

}  // namespace

Json Loaded::Statistics() const {
  return {{"inputFiles", std::to_string(read.files)},
          {"inputFileBytes", std::to_string(read.file_bytes)},
          {"outputRows", std::to_string(read.rows)},
          {"outputBytes", std::to_string(logical_bytes)},
          {"badRecords", std::to_string(read.bad_rows)}};
}

void CheckLoad(const catalog::Snapshot& snapshot, const Destination& destination,
               const formats::ReadOptions& options) {
  snapshot.GetDataset(destination.name.parent());
  if (!options.schema.empty() || options.autodetect || options.self_describing()) return;
  if (!destination.create_if_needed) snapshot.GetTable(catalog::Decorated(destination.name).name);
  if (SchemaOfTarget(snapshot, destination).empty()) throw Invalid("No schema specified on job or table.");
}

formats::DefaultValues DefaultsOf(Scope& scope) {
  // The engine's threads call this, so it has a scope of its own.
  return [&services = scope.services(), context = scope.context()](const Field& column, size_t count) {
    Scope own(services, context);
    const std::string text =
        fmt::format("SELECT ({}\n) FROM UNNEST(GENERATE_ARRAY(1, {}))", column.default_expression, count);
    const Schema target = {column};
    const sql::Query query = sql::AnalyzeQuery(*sql::ParseQueryText(text), own.environment(), &target);
    std::vector<Value> values;
    for (std::vector<Value>& row : own.Fetch(sql::LowerQuery(query), {column.type()}))
      values.push_back(std::move(row[0]));
    return values;
  };
}

Loaded Load(Scope& scope, Destination destination, formats::ReadOptions options,
            const std::shared_ptr<const TempFile>& upload, const PropertiesFor& properties) {
  catalog::Transaction transaction = scope.Begin({LockOf(destination)});
  CheckLoad(transaction.snapshot(), destination, options);
  UseTableSchema(SchemaOfTarget(transaction.snapshot(), destination), destination, options);
  formats::InputFiles input = upload != nullptr ? formats::InputFiles::Uploaded(upload)
                                                : formats::InputFiles::Find(scope.store(), options);
  formats::FileSource files(std::move(input), std::move(options), scope.context().cancel, DefaultsOf(scope));
  if (properties) destination.properties = properties(files.schema());
  std::deque<MeasuredSource> measured;
  std::vector<engine::BatchSource*> parts = files.Split();
  for (engine::BatchSource*& part : parts) part = &measured.emplace_back(*part);
  WriteRows(scope, transaction, destination, parts);
  transaction.Commit();
  Loaded loaded{files.statistics(), 0};
  for (const MeasuredSource& part : measured) loaded.logical_bytes += part.bytes();
  return loaded;
}

}  // namespace nq::statements
