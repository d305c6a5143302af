#include "connectors/spanner/table_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "connectors/emulators/emulator.h"
#include "connectors/spanner/values.h"
#include "types/text_form.h"

namespace nq::connectors {
namespace {

// Google's limit: a row that is exported to Spanner
constexpr size_t kMaxRowBytes = size_t{1} << 20;
constexpr int kCommitTries = 10;

SpannerTable FindSpannerTable(SpannerSession& session, const std::string& name) {
  if (session.SpeaksPostgres())
    throw Unsupported("An export to a Spanner database of the PostgreSQL dialect");
  for (const std::string& statement : session.Definitions()) {
    auto table = SpannerTable::Parse(statement);
    if (table && EqualsIgnoreCase(table->name, name)) return *std::move(table);
  }
  throw Error(Reason::kNotFound, "Not found: Spanner table " + name);
}

// A row's key in one spelling, and its change time. NULL is the oldest.
struct RowVersion {
  std::vector<std::optional<std::string>> key;
  int64_t micros = 0;
};

// The last of the places is that of the time.
RowVersion VersionOf(const SpannerRow& row, const std::vector<int>& places, const std::vector<Type>& types) {
  RowVersion version;
  for (size_t i = 0; i + 1 < places.size(); ++i) {
    const Value part = ValueFromSpanner(row.values(places[i]), types[i]);
    version.key.push_back(part.is_null() ? std::nullopt : std::optional(ToText(part)));
  }
  const Value time = ValueFromSpanner(row.values(places.back()), TypeKind::kTimestamp);
  version.micros = time.is_null() ? std::numeric_limits<int64_t>::min() : time.int64();
  return version;
}

}  // namespace

SpannerTableWriter::SpannerTableWriter(SpannerSession& session, const SpannerTarget& target,
                                       const Schema& schema)
    : session_(session), table_(FindSpannerTable(session, target.table)) {
  MatchColumns(schema);
  CheckTypes();
  if (target.change_time_column.empty()) return;
  for (const std::string& column : table_.key) version_places_.push_back(PlaceOf(column));
  version_places_.push_back(PlaceOf(target.change_time_column));
}

void SpannerTableWriter::MatchColumns(const Schema& schema) {
  for (size_t i = 0; i < schema.size(); ++i) {
    const auto column = std::ranges::find_if(table_.columns, [&](const SpannerTable::Column& own) {
      return EqualsIgnoreCase(own.name, schema[i].name);
    });
    if (column == table_.columns.end())
      throw QueryError(fmt::format("The Spanner table {} has no column {}.", table_.name, schema[i].name));
    if (column->is_generated) continue;
    sources_.push_back(i);
    fields_.push_back(schema[i]);
    names_.push_back(column->name);
  }
  for (const SpannerTable::Column& column : table_.columns) {
    if (column.needs_value && !FindField(schema, column.name)) {
      throw QueryError(
          fmt::format("Column {} of the Spanner table {} is NOT NULL, and the query does not have it.",
                      column.name, table_.name));
    }
  }
  if (names_.empty())
    throw QueryError(
        fmt::format("The query has only generated columns of the Spanner table {}.", table_.name));
}

void SpannerTableWriter::CheckTypes() {
  const std::vector<SpannerColumn> columns = session_.Describe(fmt::format(
      "SELECT `{}` FROM `{}` LIMIT 0", Join(names_, "`, `"), Join(Split(table_.name, '.'), "`.`")));
  for (size_t i = 0; i < std::min(columns.size(), fields_.size()); ++i) {
    if (FitsSpannerColumn(fields_[i], columns[i])) continue;
    throw QueryError(fmt::format("Column {} has the type {} in the query, and {} in the Spanner table {}.",
                                 names_[i], fields_[i].type().ToString(), columns[i].TypeName(),
                                 table_.name));
  }
}

int SpannerTableWriter::PlaceOf(const std::string& column) const {
  if (const auto place = FindField(fields_, column)) return static_cast<int>(*place);
  throw QueryError(
      fmt::format("With change_timestamp_column, the query must write the column {}, which cannot be a "
                  "generated one.",
                  column));
}

void SpannerTableWriter::WriteAll(engine::BatchSource& source, RowSender& sender) {
  auto rows = std::make_shared<SpannerRows>();
  size_t bytes = 0;
  const auto send = [&] {
    sender.Send([this, rows](int64_t& confirmed) { Commit(*rows, confirmed); });
    rows = std::make_shared<SpannerRows>();
    bytes = 0;
  };
  while (const std::optional<engine::Batch> batch = source.Next()) {
    std::vector<SpannerEncoder> columns;
    columns.reserve(fields_.size());
    for (size_t i = 0; i < fields_.size(); ++i) columns.emplace_back(fields_[i], batch->reader(sources_[i]));
    for (size_t row = 0, count = batch->rows(); row < count; ++row) {
      auto& values = *rows->Add()->mutable_values();
      values.Reserve(static_cast<int>(columns.size()));
      size_t row_bytes = 0;
      for (const SpannerEncoder& column : columns) row_bytes += column.Encode(row, *values.Add());
      if (row_bytes > kMaxRowBytes)
        throw QueryError(fmt::format(
            "A row has {} bytes, and one that is exported to Spanner may have 1 MiB.", row_bytes));
      bytes += row_bytes;
      if (bytes >= RowSender::kRequestBytes || rows->size() * columns.size() >= RowSender::kRequestCells)
        send();
    }
  }
  if (!rows->empty()) send();
}

void SpannerTableWriter::Commit(SpannerRows& rows, int64_t& confirmed) {
  for (int tries = 1;; ++tries) {
    try {
      const std::string transaction = session_.Begin();
      if (!version_places_.empty()) DropOutdated(transaction, rows);
      session_.Commit(transaction, table_.name, names_, rows);
      confirmed += rows.size();
      return;
    } catch (const TransactionAborted&) {
      if (tries == kCommitTries) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(2 << tries));
    }
  }
}

// Leaves the rows that are no older than those before them, in the table or in the request.
void SpannerTableWriter::DropOutdated(const std::string& transaction, SpannerRows& rows) {
  if (rows.empty()) return;
  std::vector<std::string> names;
  std::vector<Type> types;
  std::vector<int> stored_places;
  for (const int place : version_places_) {
    stored_places.push_back(static_cast<int>(names.size()));
    names.push_back(names_[place]);
    types.push_back(fields_[place].type());
  }
  SpannerRows keys;
  for (const SpannerRow& row : rows) {
    SpannerRow& key = *keys.Add();
    for (size_t i = 0; i + 1 < version_places_.size(); ++i)
      *key.add_values() = row.values(version_places_[i]);
  }

  std::map<decltype(RowVersion::key), int64_t> newest;
  const auto stored = session_.Read(transaction, table_.name, names, keys);
  for (SpannerRow row; stored->Next(row);) {
    if (row.values_size() != std::ssize(names))
      throw QueryError("Spanner's reply has other columns than were asked for.");
    RowVersion version = VersionOf(row, stored_places, types);
    newest.emplace(std::move(version.key), version.micros);
  }
  SpannerRows kept;
  for (SpannerRow& row : rows) {
    RowVersion version = VersionOf(row, version_places_, types);
    int64_t& micros = newest.emplace(std::move(version.key), version.micros).first->second;
    if (version.micros < micros) continue;
    micros = version.micros;
    kept.Add(std::move(row));
  }
  rows.Swap(&kept);
}

}  // namespace nq::connectors
