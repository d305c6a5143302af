#include "statements/insert_all.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "catalog/operations.h"
#include "catalog/partitioning.h"
#include "statements/load.h"
#include "statements/table_writer.h"

namespace nq::statements {
namespace {

// Rows of a request, decoded in batches.
class DecodedRows final : public engine::BatchSource {
 public:
  DecodedRows(const Schema& schema, bool ignore_unknown, formats::DefaultValues defaults)
      : schema_(schema),
        parser_({}, formats::TextDialect::kJson),
        decoder_(schema, parser_, ignore_unknown, formats::JsonColumns::kInStrings),
        defaults_(std::move(defaults)) {}

  std::optional<Error> Add(std::string_view json) {
    if (!writer_) writer_.emplace(decoder_, batches_.emplace_back(TypesOf(schema_)));
    if (const auto fault = writer_->Add(json)) return formats::InsertError(*fault, parser_);
    if (++count_ % engine::Batch::kCapacity == 0) Finish();
    return std::nullopt;
  }

  // Ends the batch being filled.
  void Finish() {
    if (!writer_) return;
    formats::FillDefaults(schema_, writer_->Finish(), defaults_, batches_.back());
    writer_.reset();
    if (batches_.back().rows() == 0) batches_.pop_back();
  }

  size_t count() const { return count_; }
  const Schema& schema() const override { return schema_; }

  std::optional<engine::Batch> Next() override {
    if (next_ == batches_.size()) return std::nullopt;
    return std::move(batches_[next_++]);
  }

 private:
  const Schema& schema_;
  const formats::CellParser parser_;
  const formats::JsonRowDecoder decoder_;
  const formats::DefaultValues defaults_;
  std::deque<engine::Batch> batches_;
  std::optional<formats::JsonRowDecoder::Writer> writer_;
  size_t count_ = 0;
  size_t next_ = 0;
};

void StopTheRest(size_t rows, std::vector<RowError>& errors) {
  const size_t invalid = errors.size();
  for (size_t index = 0, next_invalid = 0; index < rows; ++index) {
    if (next_invalid < invalid && errors[next_invalid].index == index) {
      ++next_invalid;
    } else {
      errors.push_back({index, Error(Reason::kStopped, "")});
    }
  }
}

// The table that takes the rows; with a suffix, it is made like its template if need be.
catalog::TablePtr TargetOf(catalog::Transaction& transaction, const catalog::TableName& named,
                           const catalog::TableName& target) {
  const catalog::TablePtr table = transaction.snapshot().GetTable(named);
  if (table->kind != catalog::TableKind::kTable) {
    throw Invalid(fmt::format("Cannot add rows to a table of type {}.", catalog::TableKindName(table->kind)));
  }
  if (table->schema.empty()) throw Invalid("The destination table has no schema.");
  if (catalog::TablePtr existing = transaction.snapshot().FindTable(target)) return existing;
  return catalog::CreateTable(transaction,
                              {.name = target, .schema = table->schema, .properties = table->properties});
}

}  // namespace

void RecentInsertIds::Expire() {
  const Clock::time_point oldest = Clock::now() - limits::kInsertIdLifetime;
  for (; !by_age_.empty() && by_age_.front().first < oldest; by_age_.pop_front()) {
    keys_.erase(keys_.find(*by_age_.front().second));
  }
}

bool RecentInsertIds::Contains(const std::string& key) {
  const std::lock_guard lock(mutex_);
  Expire();
  return keys_.contains(key);
}

void RecentInsertIds::Add(const std::unordered_set<std::string>& keys) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (const std::string& key : keys) {
    if (const auto [entry, is_new] = keys_.insert(key); is_new) by_age_.emplace_back(now, &*entry);
  }
}

std::vector<RowError> InsertAll(Scope& scope, const catalog::TableName& name,
                                const formats::InsertRequest& request, RecentInsertIds& recent) {
  Destination destination{.name = name, .create_if_needed = false, .write = WriteDisposition::kAppend};
  destination.name.table.insert(catalog::Decorated(name).name.table.size(), request.template_suffix);
  catalog::Transaction transaction(scope.services().catalog, scope.context(), {LockOf(destination)});
  const catalog::TablePtr table =
      TargetOf(transaction, catalog::Decorated(name).name, catalog::Decorated(destination.name).name);

  // A table that is made again starts with no ids.
  const std::string id_prefix = fmt::format("{} {} ", table->name.ToString(), table->created_ms);
  std::unordered_set<std::string> ids;
  DecodedRows rows(table->schema, request.ignore_unknown_values, DefaultsOf(scope));
  std::vector<RowError> errors;
  for (size_t index = 0; index < request.rows.size(); ++index) {
    const auto& [insert_id, json] = request.rows[index];
    std::string id = insert_id.empty() ? "" : id_prefix + insert_id;
    if (!id.empty() && (ids.contains(id) || recent.Contains(id))) continue;
    if (std::optional<Error> error = rows.Add(json)) {
      errors.push_back({index, std::move(*error)});
    } else if (!id.empty()) {
      ids.insert(std::move(id));
    }
  }
  if (!errors.empty() && !request.skip_invalid_rows) {
    StopTheRest(request.rows.size(), errors);
    return errors;
  }
  rows.Finish();
  if (rows.count() > 0) WriteRows(scope, transaction, destination, rows);
  transaction.Commit();
  recent.Add(ids);
  return errors;
}

}  // namespace nq::statements
