#include "warehouse/streams/read_sessions.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <utility>

#include "base/cancel.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/shared_state.h"
#include "base/text.h"
#include "engine/batch.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "model/table_metadata.h"
#include "platform/chance.h"
#include "platform/clock.h"
#include "sql/analyzer/analyzer.h"
#include "sql/analyzer/names.h"
#include "sql/lowering/lowering.h"
#include "sql/parser/ast.h"
#include "sql/parser/parser.h"
#include "sql/tree/analyzed.h"
#include "sql/tree/plain_scan.h"
#include "storage/table.h"
#include "types/schema.h"
#include "types/type.h"
#include "warehouse/access/capture_rules.h"
#include "warehouse/access/row_filter.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/operation.h"
#include "warehouse/schema_change.h"
#include "warehouse/services.h"
#include "warehouse/sources/stored_tables.h"
#include "warehouse/streams/storage_error.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {
namespace {

constexpr int64_t kRowsPerStream = 500'000;  // unless the client prefers more streams
constexpr std::string_view kTableAlias = "$table";

StorageError SessionExpired() {
  return {StorageError::Kind::kSessionExpired,
          "request failed: the read session has expired or does not exist"};
}

class OneTable final : public sql::NameResolver {
 public:
  explicit OneTable(sql::TableSource source) : source_(std::move(source)) {}

  sql::TableSource FindTable(const sql::NamePath& path, std::optional<int64_t> /*as_of*/,
                             Position position) override {
    if (path.back() != kTableAlias) throw QueryError("A row restriction cannot read a table", position);
    return source_;
  }

 private:
  sql::TableSource source_;
};

// SELECT columns FROM source WHERE restriction
sql::Query Analyze(Compiler& compiler, sql::TableSource source, const Schema& columns,
                   const std::string& restriction) {
  namespace ast = sql::ast;
  ast::Query query;
  for (const Field& column : columns) {
    query.select.items.push_back({.expr = std::make_shared<const ast::Expr>(
                                      ast::Expr{.kind = ast::ExprKind::kName, .text = column.name})});
  }
  query.select.from =
      std::make_shared<const ast::FromItem>(ast::FromItem{.path = {.parts = {std::string(kTableAlias)}}});
  if (!TrimSpace(restriction).empty()) query.select.where = sql::ParseExpressionText(restriction);
  OneTable names(std::move(source));
  const sql::Environment& usual = compiler.environment();
  return sql::AnalyzeQuery(query, {usual.context, names, usual.constants, usual.parameters});
}

Positions AllPositions(Operation& operation, const TableVersion& version) {
  if (version.table->result || version.table->num_rows == 0) return {0, version.table->num_rows};
  const auto ends =
      operation.runner()
          .Fetch("SELECT coalesce(min(rowid), 0), coalesce(max(rowid) + 1, 0) FROM " + version.LiveRows(),
                 {TypeKind::kInt64, TypeKind::kInt64})
          .at(0);
  return {ends[0].int64(), ends[1].int64()};
}

}  // namespace

ReadSession::ReadSession(Services& services, const Context& context, ReadRequest request)
    : services_(services), request_(std::move(request)) {
  if (request_.row_restriction.size() > limits::kRowRestrictionBytes)
    throw Invalid(fmt::format("row_restriction is longer than {} bytes", limits::kRowRestrictionBytes));
  Operation operation(services, context);
  Compiler compiler(operation);
  const TableVersion version = FindVersion(operation, request_.table, request_.snapshot_micros);
  table_ = *version.table;
  NoteReadOfCapturedRows(table_, "Storage Read");
  if (table_.kind != TableKind::kTable && table_.kind != TableKind::kSnapshot)
    throw Invalid("non-table entities cannot be read with the storage API");
  if (table_.schema.empty())
    throw Invalid(fmt::format("Table {} does not have a schema.", table_.name.ToString()));
  physical_ = std::exchange(table_.physical, nullptr);
  result_ = std::exchange(table_.result, nullptr);
  context_ = compiler.operation().context();
  partition_ = version.partition;
  selected_ = request_.select(table_.schema);
  serializer_ = std::make_unique<formats::RowSerializer>(selected_, request_.format);
  all_ = AllPositions(operation, version);

  const sql::TableSource source = SourceOf(compiler, version, all_);
  compiler.meter().Add(source.name, {table_.name, {version}});
  compiler.meter().Count(Analyze(compiler, source, selected_, request_.row_restriction));
  estimated_bytes_ = compiler.meter().bytes();
}

int64_t ReadSession::expires_micros() const {
  return context_.start_micros + std::chrono::microseconds(limits::kReadSessionLifetime).count();
}

std::vector<Positions> ReadSession::Divide(int64_t preferred_min, int64_t max) const {
  const int64_t length = all_.end - all_.begin;
  const int64_t count =
      std::min({std::max(preferred_min, length / kRowsPerStream + 1), max > 0 ? max : INT64_MAX,
                static_cast<int64_t>(limits::kReadStreams), length});
  std::vector<Positions> streams;
  streams.reserve(count);
  for (int64_t i = 0; i < count; ++i)
    streams.push_back({all_.begin + length * i / count, all_.begin + length * (i + 1) / count});
  return streams;
}

bool ReadSession::Holds(Positions stream) const {
  return all_.begin <= stream.begin && stream.begin < stream.end && stream.end <= all_.end;
}

TableVersion ReadSession::Version() const {
  Table table = table_;
  table.physical = physical_.lock();
  table.result = result_.lock();
  if (!table.physical && !table.result) throw SessionExpired();
  return {std::make_shared<const Table>(std::move(table)), partition_};
}

sql::TableSource ReadSession::SourceOf(Compiler& compiler, const TableVersion& version,
                                       Positions stream) const {
  const Table& table = *version.table;
  sql::TableSource source{.name = table.name.ToString(), .schema = table.schema};
  std::string position = "position";
  if (table.result) {
    const std::string rows = compiler.operation().runner().Scannable(
        table.schema,
        [rows = table.result, stream] { return rows->Read(stream.begin, stream.end - stream.begin); });
    source.relation =
        fmt::format("(SELECT *, row_number() OVER () - 1 + {} AS position FROM {})", stream.begin, rows);
  } else {
    source = StoredSource(compiler.operation(), version, /*with_row_id=*/true);
    source.pseudo_columns.pop_back();
    position = engine::ColumnName(table.schema.size() + source.pseudo_columns.size());
    if (stream.begin != all_.begin || stream.end != all_.end)
      source.relation = fmt::format("(FROM {} WHERE {} BETWEEN {} AND {})", source.relation, position,
                                    stream.begin, stream.end - 1);
  }
  if (request_.sample_percent) {
    source.relation =
        fmt::format("(FROM {} WHERE hash({} // {} + {}) % 1000000 < {})", source.relation, position,
                    engine::Batch::kCapacity, context_.start_micros, *request_.sample_percent * 10'000);
  }
  source.row_filter = RowFilter(context_.caller, table);
  if (!source.row_filter.empty()) source.names = compiler.StoredNames(table.name.project);
  return source;
}

void ReadSession::Read(Positions stream, int64_t offset, std::shared_ptr<CancelToken> cancel,
                       const std::function<void(formats::SerializedRows rows)>& send) const {
  Context context = context_;
  context.cancel = std::move(cancel);
  context.state = std::make_shared<SharedState>();
  const TableVersion version = Version();
  Operation operation(services_, context);
  Compiler compiler(operation);
  Schema whole_columns;
  for (const Field& column : selected_)
    whole_columns.push_back(table_.schema[*FindField(table_.schema, column.name)]);
  const sql::Query query =
      Analyze(compiler, SourceOf(compiler, version, stream), selected_, request_.row_restriction);
  std::string select = fmt::format("SELECT {} FROM ({}) whole",
                                   Join(ReshapeColumns(whole_columns, selected_, "whole", nullptr), ", "),
                                   sql::LowerQuery(query));
  if (offset > 0) select += fmt::format(" OFFSET {}", std::min(offset, stream.end));
  const bool cannot_fail = request_.row_restriction.empty() && RowFilter(context_.caller, table_).empty();
  const bool streams = cannot_fail || (version.table->physical && offset == 0 &&
                                       !sql::PlainSourceOf(query).table_name.empty());
  serializer_->Send(*(streams ? operation.runner().Stream(select, selected_)
                              : operation.runner().Store(select, selected_)->Read()),
                    send);
}

std::string ReadSessions::Add(std::shared_ptr<const ReadSession> session) {
  const std::lock_guard lock(mutex_);
  for (; by_age_.size() >= limits::kReadSessions; by_age_.pop_front()) sessions_.erase(by_age_.front());
  return sessions_.emplace(by_age_.emplace_back(RandomHex(32)), std::move(session)).first->first;
}

std::shared_ptr<const ReadSession> ReadSessions::Get(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end() || found->second->expires_micros() < NowMicros()) throw SessionExpired();
  return found->second;
}

}  // namespace nq::warehouse
