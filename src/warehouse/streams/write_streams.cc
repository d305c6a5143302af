#include "warehouse/streams/write_streams.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/contents.h"
#include "model/table_metadata.h"
#include "platform/chance.h"
#include "platform/clock.h"
#include "warehouse/write/change_capture.h"
#include "warehouse/write/destination.h"
#include "warehouse/write/load.h"
#include "warehouse/write/table_writer.h"

namespace nq::warehouse {
namespace {

using Kind = StorageError::Kind;
using enum WriteStream::Type;

// Kept: an idle write stream
constexpr std::chrono::days kWriteStreamIdleTime{3};
constexpr std::chrono::seconds kSweepInterval{10};
constexpr size_t kIdDigits = 32;
const std::string kKeyPrefix = "writeStreams/";

std::optional<TableName> TableOf(const std::vector<std::string>& parts) {
  if (parts.size() < 6 || parts[0] != "projects" || parts[2] != "datasets" || parts[4] != "tables" ||
      std::ranges::count(parts, "") > 0)
    return std::nullopt;
  return TableName{parts[1], parts[3], parts[5]};
}

StorageError NotFound(Kind kind, const std::string& entity) {
  return {kind, "Requested entity was not found.", entity};
}

TablePtr WritableTable(const catalog::Snapshot& snapshot, const StreamName& name) {
  TablePtr table = snapshot.FindTable(Decorated(name.table).name);
  if (!table) throw NotFound(Kind::kTableNotFound, name.text);
  if (table->kind != TableKind::kTable || table->result) throw WrongKind(*table);
  if (table->schema.empty()) throw Invalid("The destination table has no schema.");
  return table;
}

JsonBag ToDocument(const WriteStream& stream) {
  return JsonBag({{"table", ToJson(stream.table->name)},
                  {"tableCreated", stream.table->birth},
                  {"name", stream.name.text},
                  {"type", static_cast<int>(stream.type)},
                  {"created", stream.created_micros},
                  {"committed", stream.committed_micros},
                  {"rows", stream.rows},
                  {"visibleRows", stream.visible_rows},
                  {"finalized", stream.finalized},
                  {"used", NowMillis()}});
}

// A table that is made again has none of the streams of the one before.
bool IsAlive(const Json& document, const catalog::Snapshot& snapshot) {
  const TablePtr table = snapshot.FindTable(TableNameFrom(document.at("table"), ""));
  return table && table->birth == document.at("tableCreated").get<int64_t>() &&
         std::chrono::milliseconds(NowMillis() - document.at("used").get<int64_t>()) < kWriteStreamIdleTime;
}

std::optional<StorageError> ObstacleToCommit(const WriteStream& stream) {
  const std::string& name = stream.name.text;
  if (stream.type != kPending)
    return StorageError(Kind::kInvalidStreamType, "Stream is not of type PENDING.", name);
  if (stream.committed_micros != 0)
    return StorageError(Kind::kAlreadyCommitted, "Stream is already committed.", name);
  if (!stream.finalized) return StorageError(Kind::kInvalidStreamState, "Stream is not finalized.", name);
  return std::nullopt;
}

void CheckOffset(const WriteStream& stream, int64_t offset) {
  if (stream.name.is_default()) throw Invalid("An offset cannot be given for the default stream.");
  if (offset < 0) throw Invalid("The offset cannot be negative.");
  if (offset == stream.rows) return;
  const bool within = offset < stream.rows;
  throw StorageError(within ? Kind::kOffsetExists : Kind::kOffsetOutOfRange,
                     fmt::format("The offset is {} stream, expected offset {}, received {}",
                                 within ? "within" : "beyond", stream.rows, offset),
                     stream.name.text);
}

}  // namespace

StreamName StreamName::Parse(const std::string& text) {
  const std::vector<std::string> parts = Split(text, '/');
  const std::optional<TableName> table = TableOf(parts);
  const bool is_named = parts.size() == 8 && parts[6] == "streams";
  if (!table ||
      !(parts.back() == "_default" ? is_named || parts.size() == 7
                                   : is_named && parts[7].size() == kIdDigits && HexDecode(parts[7])))
    throw StorageError(Kind::kInvalidName, "Invalid stream name.", text);
  return {text, *table, parts.back()};
}

TableName ParseTablePath(const std::string& text) {
  const std::vector<std::string> parts = Split(text, '/');
  if (const auto table = TableOf(parts); table && parts.size() == 6) return *table;
  throw Invalid(
      fmt::format("Invalid table name '{}': expected projects/PROJECT/datasets/DATASET/tables/TABLE", text));
}

// Changes to the streams of one table, under its lock.
class WriteStreams::Change {
 public:
  Change(WriteStreams& owner, const Context& context, const TableName& table)
      : operation(owner.services_, context), transaction(operation.Lock({table})), owner_(owner) {}

  WriteStream Load(const StreamName& name) {
    const catalog::Snapshot snapshot = transaction.snapshot();
    WriteStream stream{.name = name, .table = WritableTable(snapshot, name)};
    stream.created_micros = stream.committed_micros = stream.table->created_ms * 1000;
    if (name.is_default()) return stream;
    const std::optional<JsonBag> document = snapshot.FindDocument(kKeyPrefix + name.id);
    if (!document || document->json().at("name") != name.text || !IsAlive(document->json(), snapshot))
      throw NotFound(Kind::kStreamNotFound, name.text);
    const Json& json = document->json();
    stream.type = static_cast<WriteStream::Type>(json.at("type").get<int>());
    stream.created_micros = json.at("created");
    stream.committed_micros = json.at("committed");
    stream.rows = json.at("rows");
    stream.visible_rows = json.at("visibleRows");
    stream.finalized = json.at("finalized");
    if (stream.visible_rows < stream.rows) {
      const std::lock_guard lock(owner_.held_mutex_);
      const auto held = owner_.held_.find(name.id);
      if (held == owner_.held_.end()) throw NotFound(Kind::kStreamNotFound, name.text);  // lost in a restart
      held_[name.id] = before_.emplace_back(held->second);
    }
    return stream;
  }

  HeldRows& held(const WriteStream& stream) { return held_[stream.name.id]; }

  void Reveal(WriteStream& stream, int64_t end) {
    held(stream).Release(operation, stream.name.table, stream.visible_rows, end);
    stream.visible_rows = end;
  }

  void Commit(const std::vector<WriteStream>& streams) {
    for (const WriteStream& stream : streams) {
      if (!stream.name.is_default()) transaction.PutDocument(kKeyPrefix + stream.name.id, ToDocument(stream));
    }
    operation.Execute();
    const std::lock_guard lock(owner_.held_mutex_);
    for (const WriteStream& stream : streams) {
      owner_.held_.erase(stream.name.id);
      if (stream.visible_rows < stream.rows) owner_.held_.emplace(stream.name.id, held(stream));
    }
  }

  Operation operation;
  catalog::Transaction& transaction;

 private:
  WriteStreams& owner_;
  std::vector<HeldRows> before_;  // keeps the rows that the transaction reads
  std::map<std::string, HeldRows> held_;
};

void WriteStreams::MakeRoom(const Context& context) {
  const std::lock_guard lock(room_mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (count_ >= limits::kWriteStreams || now >= next_sweep_) {
    catalog::Transaction transaction(services_.catalog, context, {});
    const catalog::Snapshot snapshot = transaction.snapshot();
    const auto documents = snapshot.ListDocuments(kKeyPrefix);
    std::vector<std::string> forgotten;
    std::set<std::pair<int64_t, std::string>> finished;
    for (const auto& [key, document] : documents) {
      const Json& json = document.json();
      if (!IsAlive(json, snapshot)) {
        forgotten.push_back(key);
      } else if (json.at("finalized").get<bool>() && json.at("rows") == json.at("visibleRows")) {
        finished.emplace(json.at("used").get<int64_t>(), key);
      }
    }
    // Enough of them that the next sweep is not at the next call.
    for (auto oldest = finished.begin();
         oldest != finished.end() && documents.size() - forgotten.size() > limits::kWriteStreams * 9 / 10;
         ++oldest)
      forgotten.push_back(oldest->second);
    for (const std::string& key : forgotten) transaction.DropDocument(key);
    transaction.Commit();
    count_ = documents.size() - forgotten.size();
    next_sweep_ = now + kSweepInterval;
    const std::lock_guard held_lock(held_mutex_);
    const catalog::Snapshot latest = services_.catalog.snapshot();
    std::erase_if(held_, [&](const auto& entry) { return !latest.FindDocument(kKeyPrefix + entry.first); });
  }
  if (count_ >= limits::kWriteStreams) {
    throw Error(
        Reason::kResourcesExceeded,
        fmt::format("There are {} open write streams. Finalize some, and commit or flush them.", count_));
  }
  ++count_;
}

WriteStream WriteStreams::Create(const Context& context, const std::string& table_path,
                                 WriteStream::Type type) {
  const std::string id = RandomHex(kIdDigits);
  const StreamName name{table_path + "/streams/" + id, ParseTablePath(table_path), id};
  MakeRoom(context);
  Change change(*this, context, name.table);
  const int64_t now = NowMicros();
  WriteStream stream{name, WritableTable(change.transaction.snapshot(), {table_path, name.table}), type, now,
                     type == kPending ? 0 : now};
  change.Commit({stream});
  return stream;
}

WriteStream WriteStreams::Get(const Context& context, const StreamName& name) {
  return Change(*this, context, name.table).Load(name);
}

int64_t WriteStreams::Append(const Context& context, const StreamName& name, std::optional<int64_t> offset,
                             const Decode& decode) {
  Change change(*this, context, name.table);
  WriteStream stream = change.Load(name);
  if (stream.finalized)
    throw StorageError(Kind::kStreamFinalized, "Stream has been finalized and cannot be appended", name.text);
  if (offset) CheckOffset(stream, *offset);
  const int64_t first = stream.rows;
  formats::AppendedRows& rows = decode(change.operation, *stream.table);
  if (HasChangeColumns(rows.schema()) && !HasChangeColumns(stream.table->schema)) {
    if (!name.is_default() || Decorated(name.table).name != name.table)
      throw Invalid("Change data capture needs the default stream of a whole table.");
    ApplyChanges(change.operation, *stream.table, rows);
  } else if (stream.type == kCommitted) {
    const Destination destination{
        .name = name.table, .create_if_needed = false, .write = WriteDisposition::kAppend};
    stream.visible_rows = stream.rows += WriteRows(change.operation, destination, rows).rows;
  } else {
    stream.rows += change.held(stream).Add(change.operation, *stream.table, rows, first);
  }
  change.Commit({stream});
  return first;
}

int64_t WriteStreams::Finalize(const Context& context, const StreamName& name) {
  if (name.is_default()) throw NotFound(Kind::kStreamNotFound, name.text);
  Change change(*this, context, name.table);
  WriteStream stream = change.Load(name);
  stream.finalized = true;
  change.Commit({stream});
  return stream.rows;
}

int64_t WriteStreams::Flush(const Context& context, const StreamName& name, std::optional<int64_t> offset) {
  Change change(*this, context, name.table);
  WriteStream stream = change.Load(name);
  if (stream.type != kBuffered)
    throw StorageError(Kind::kInvalidStreamType, "Only a BUFFERED stream can be flushed.", name.text);
  const int64_t last = offset.value_or(std::max<int64_t>(stream.rows - 1, 0));
  if (last < 0) throw Invalid("The offset cannot be negative.");
  if (last >= stream.rows)
    throw StorageError(Kind::kOffsetOutOfRange,
                       fmt::format("Offset {} is beyond the end of the stream", last), name.text);
  if (last + 1 < stream.visible_rows)
    throw StorageError(Kind::kOffsetExists, fmt::format("Offset {} has already been flushed", last),
                       name.text);
  change.Reveal(stream, last + 1);
  change.Commit({stream});
  return last;
}

WriteStreams::Committed WriteStreams::Commit(const Context& context, const TableName& table,
                                             const std::vector<std::string>& streams) {
  if (streams.empty()) throw Invalid("At least one write stream must be given.");
  Change change(*this, context, table);
  Committed committed;
  std::vector<WriteStream> pending;
  std::set<std::string> ids;
  for (const std::string& text : streams) {
    const StreamName name = StreamName::Parse(text);
    if (Decorated(name.table).name != Decorated(table).name)
      throw Invalid(fmt::format("The stream {} is not of the table {}.", text, table.ToString()));
    if (!ids.insert(name.id).second) continue;
    try {
      if (auto obstacle = ObstacleToCommit(pending.emplace_back(change.Load(name))))
        committed.errors.push_back(*std::move(obstacle));
    } catch (const StorageError& missing) {
      committed.errors.push_back(missing);
    }
  }
  if (!committed.errors.empty()) return committed;

  for (WriteStream& stream : pending) change.Reveal(stream, stream.rows);
  // A read as of the time that the client is given must find the rows.
  committed.micros = change.transaction.FixCommitTime();
  for (WriteStream& stream : pending) stream.committed_micros = committed.micros;
  change.Commit(pending);
  return committed;
}

}  // namespace nq::warehouse
