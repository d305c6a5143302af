#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "catalog/catalog.h"
#include "engine/database.h"
#include "engine/scan.h"
#include "sql/analyzer/analyzer.h"
#include "statements/request.h"
#include "statements/services.h"

namespace nq::statements {

class Reads;
struct Rows;
struct Session;

// The surroundings of one statement or one table operation: what its names mean, and what it has read.
// It keeps alive all that the statement's engine SQL refers to. Not thread-safe.
class Scope {
 public:
  // The request must outlive the scope.
  Scope(Services& services, const Context& context, const Request& request, Session* session = nullptr);
  // For work that has no SQL.
  Scope(Services& services, const Context& context);
  ~Scope();

  Services& services() const;
  // The services' store, stopping when this scope's work is cancelled.
  stores::ObjectStore store() const;
  // Its location is the request's, or else that of the first dataset or connection used.
  const Context& context() const;
  const Request& request() const;
  Session* session() const;  // null outside a query job
  // The request's, unless the session has set another. Its dataset is empty if only the project is known.
  const std::optional<catalog::DatasetName>& default_dataset() const;
  const sql::Environment& environment() const;
  // For the text of a view, routine or policy of the project.
  const sql::Environment& StoredEnvironment(const std::string& project);
  std::shared_ptr<sql::NameResolver> StoredNames(const std::string& project);

  // A transaction that is part of the session's, if one is open.
  catalog::Transaction Begin(const std::vector<catalog::Lock>& locks);
  // Taken at the first call. A writer that makes its transaction first therefore sees what it has locked.
  const catalog::Snapshot& snapshot();

  // Complete a name with the default project and dataset. Throw if it has too few or too many parts.
  catalog::TableName TableNameOf(const sql::NamePath& path) const;
  catalog::TableName PermanentNameOf(const sql::NamePath& path) const;  // passes over temporary tables
  catalog::DatasetName DatasetNameOf(const sql::NamePath& path) const;
  // Settles the location, or throws notFound if the dataset is missing or elsewhere.
  void UseDataset(const catalog::DatasetName& name);
  // The same for a table's dataset, and then the table. Throws notFound.
  catalog::TablePtr GetTable(const catalog::TableName& name);
  // For calls that have no location. Each of these three throws accessDenied for the results and temporary
  // tables of another caller.
  catalog::TablePtr GetTableAnywhere(const catalog::TableName& name);
  // Settles the location if it is still open.
  void SuggestLocation(const std::string& location);

  // All the rows of a query.
  std::shared_ptr<const engine::StoredRows> Store(const std::string& engine_sql, Schema schema);
  // The same as they are computed, on a connection of their own, so that several may be open. Only for a
  // query that Streams, or that has no expression of a user's: see engine::Connection::Stream.
  std::unique_ptr<engine::BatchSource> Stream(const std::string& engine_sql, Schema schema);
  // The same for any rows. They are in order if they stream.
  std::unique_ptr<engine::BatchSource> Read(const Rows& rows);
  bool Streams(const sql::Query& query) const;
  std::vector<std::vector<Value>> Fetch(const std::string& engine_sql, const std::vector<Type>& types);
  // `rows` is what follows FROM.
  int64_t FetchCount(const std::string& rows);
  // A relation over sources that `open` makes, for a TableSource.
  std::string Scannable(const Schema& schema, engine::ScannedSource::Opener open);

  Reads& reads();
  // Counts a query's reads towards the outcome. Throws if they pass maximumBytesBilled.
  void Account(const sql::Query& query);
  // An outcome with the location, the referenced tables and the bytes counted so far.
  Outcome NewOutcome(std::string statement_type) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Error NotQualified(const std::string& table);

}  // namespace nq::statements
