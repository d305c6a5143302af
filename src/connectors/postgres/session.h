#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "connectors/postgres/login.h"
#include "model/host_port.h"

namespace nq::connectors {

// The ids of PostgreSQL's built-in types, which never change.
enum class PostgresType : Oid {
  kBool = 16,
  kBytea = 17,
  kChar = 18,
  kName = 19,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kJson = 114,
  kXml = 142,
  kFloat4 = 700,
  kFloat8 = 701,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kBit = 1560,
  kVarbit = 1562,
  kNumeric = 1700,
};

class PostgresResult {
 public:
  explicit PostgresResult(PGresult* result = nullptr) : result_(result, PQclear) {}
  const PGresult* get() const { return result_.get(); }
  int rows() const { return PQntuples(get()); }
  std::string_view text(int row, int column) const {
    return {PQgetvalue(get(), row, column), static_cast<size_t>(PQgetlength(get(), row, column))};
  }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

// A connection to PostgreSQL. Every wait ends when the token is cancelled, and every failure throws Error
// with PostgreSQL's words. Destruction stops the running statement and rolls back. Not thread-safe.
class PostgresSession {
 public:
  PostgresSession(const PostgresLogin& login, std::shared_ptr<CancelToken> cancel);
  ~PostgresSession();
  PostgresSession(const PostgresSession&) = delete;
  PostgresSession& operator=(const PostgresSession&) = delete;

  // Runs one statement. After COPY FROM STDIN, CopyData() and EndCopy() follow.
  PostgresResult Execute(const std::string& sql, const std::vector<std::string>& parameters = {});
  void CopyData(std::string_view bytes);
  void EndCopy();
  // Past the last point where a cancel is heeded, so that the outcome reported is the true one.
  void Commit();

  // The columns that a statement would return.
  PostgresResult Describe(const std::string& sql);
  // Starts a statement, whose rows NextResult() gives `rows_at_once` at a time; then one with no rows.
  void Stream(const std::string& sql, int rows_at_once);
  PostgresResult NextResult();

 private:
  // Returns whether the socket is ready; it gives up after a moment, so that a cancel is seen soon.
  bool Await(short events);
  void Flush();
  void Check(bool succeeded) const;
  // The result of the statement sent, once it has ended.
  PostgresResult Finish();

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  std::shared_ptr<CancelToken> cancel_;
};

// An identifier, as SQL text.
std::string QuotePostgresName(std::string_view name);

}  // namespace nq::connectors
