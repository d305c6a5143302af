#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/context.h"
#include "engine/stored_rows.h"
#include "formats/storage_api/row_serializer.h"
#include "model/names.h"
#include "sql/analyzer/names.h"
#include "storage/physical_table.h"
#include "storage/table.h"
#include "types/schema.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/services.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {

struct ReadRequest {
  TableName table;
  std::optional<int64_t> snapshot_micros;
  std::function<Schema(const Schema& table)> select;  // leaves fields out, at any depth
  std::string row_restriction;
  std::optional<double> sample_percent;
  formats::WireFormat format;
};

// A stream is a stretch of positions in a table, counted before any filter, and so needs no state.
struct Positions {
  int64_t begin = 0;
  int64_t end = 0;
};

// A table as it was at one moment, and as the caller who made the session may see it. It does not keep the
// rows of a table that is gone and past time travel. Thread-safe.
class ReadSession {
 public:
  ReadSession(Services& services, const Context& context, ReadRequest request);

  const std::string& location() const { return context_.location; }
  int64_t expires_micros() const;
  int64_t estimated_rows() const { return table_.num_rows; }
  int64_t estimated_bytes() const { return estimated_bytes_; }
  const formats::RowSerializer& serializer() const { return *serializer_; }

  // None for an empty table. Zero asks for the default.
  std::vector<Positions> Divide(int64_t preferred_min, int64_t max) const;
  bool Holds(Positions stream) const;
  // Sends the stream's rows, but for the first `offset`. They come in the same order each time.
  void Read(Positions stream, int64_t offset, std::shared_ptr<CancelToken> cancel,
            const std::function<void(formats::SerializedRows rows)>& send) const;

 private:
  TableVersion Version() const;
  sql::TableSource SourceOf(Compiler& compiler, const TableVersion& version, Positions stream) const;

  Services& services_;
  Context context_;
  const ReadRequest request_;
  Table table_;  // without its rows
  std::weak_ptr<const storage::PhysicalTable> physical_;
  std::weak_ptr<const engine::StoredRows> result_;
  std::string partition_;
  Schema selected_;
  Positions all_;
  int64_t estimated_bytes_ = 0;
  std::unique_ptr<const formats::RowSerializer> serializer_;
};

// The sessions that have not expired; past limits::kReadSessions the oldest go. Thread-safe.
class ReadSessions {
 public:
  // Returns its id.
  std::string Add(std::shared_ptr<const ReadSession> session);
  // Throws StorageError.
  std::shared_ptr<const ReadSession> Get(const std::string& id);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const ReadSession>> sessions_;
  std::deque<std::string> by_age_;
};

}  // namespace nq::warehouse
