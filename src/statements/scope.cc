#include "statements/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/rows.h"
#include "engine/stored_rows.h"
#include "sql/lowering/lowering.h"
#include "sql/tree/plain_scan.h"
#include "statements/billing.h"
#include "statements/names.h"
#include "statements/reads.h"
#include "statements/row_policies.h"
#include "statements/script/system_variables.h"
#include "statements/session.h"
#include "statements/table_writer.h"
#include "stores/object_store.h"

namespace nq::statements {
namespace {

class OwnConnectionSource final : public engine::BatchSource {
 public:
  OwnConnectionSource(engine::Database& database, const Context& context, const std::string& sql,
                      Schema schema, bool in_order)
      : connection_(database, context),
        rows_(in_order ? connection_.Stream(sql, std::move(schema))
                       : connection_.StreamInAnyOrder(sql, std::move(schema))) {}

  const Schema& schema() const override { return rows_->schema(); }
  std::optional<engine::Batch> Next() override { return rows_->Next(); }

 private:
  engine::Connection connection_;
  std::unique_ptr<engine::BatchSource> rows_;
};

const Request& NoRequest() {
  static const Request kNone;
  return kNone;
}

// The parts from the first up to the last `kept`, as a project id, which may hold dots.
std::string ProjectOf(const sql::NamePath& path, size_t kept) {
  return Join({path.begin(), path.end() - kept}, ".");
}

}  // namespace

struct Scope::State final : sql::ConstantEvaluator {
  struct Stored {
    Stored(State& state, const std::string& project)
        : names(state.scope, project), environment{state.context, names, state, NoRequest().parameters} {}
    Names names;
    sql::Environment environment;
  };

  State(Scope& scope, Services& services, Context given, const Request& request, Session* session)
      : scope(scope),
        services(services),
        context(std::move(given)),
        request(request),
        session(session),
        default_dataset(request.default_dataset),
        names(scope),
        environment{context, names, *this, request.parameters} {
    if (session != nullptr) ApplySystemVariables(*session, context, default_dataset);
    if (staging() != nullptr) context.start_micros = catalog::StartMicros(*staging());
  }

  Value Evaluate(const sql::Expression& expression) override {
    if (!reads.empty()) Count(sql::TablesRead(expression));
    return scope.Fetch(sql::LowerExpression(expression), {expression.type}).at(0).at(0);
  }

  void Count(const std::vector<sql::TableRead>& tables) {
    bytes_processed += reads.Bytes(scope, tables);
    CheckBytesBilled(request, bytes_processed);
  }

  catalog::Staging* staging() const { return session != nullptr ? session->transaction.get() : nullptr; }
  catalog::Snapshot Latest() const {
    return staging() != nullptr ? staging()->snapshot() : services.catalog.snapshot();
  }

  Scope& scope;
  Services& services;
  Context context;
  const Request& request;
  Session* session;
  std::optional<catalog::DatasetName> default_dataset;
  std::optional<catalog::Snapshot> snapshot;
  std::list<engine::ScannedSource> scanned;
  Reads reads;
  Names names;
  sql::Environment environment;
  std::map<std::string, Stored> stored;  // by project
  int64_t bytes_processed = 0;
};

Scope::Scope(Services& services, const Context& context, const Request& request, Session* session)
    : state_(std::make_unique<State>(*this, services, context, request, session)) {}
Scope::Scope(Services& services, const Context& context) : Scope(services, context, NoRequest()) {}
Scope::~Scope() = default;

Services& Scope::services() const { return state_->services; }
stores::ObjectStore Scope::store() const { return services().store.Until(context().cancel); }
const Context& Scope::context() const { return state_->context; }
const Request& Scope::request() const { return state_->request; }
const sql::Environment& Scope::environment() const { return state_->environment; }

Session* Scope::session() const { return state_->session; }
const std::optional<catalog::DatasetName>& Scope::default_dataset() const { return state_->default_dataset; }
Reads& Scope::reads() { return state_->reads; }

const sql::Environment& Scope::StoredEnvironment(const std::string& project) {
  return state_->stored.try_emplace(project, *state_, project).first->second.environment;
}

std::shared_ptr<sql::NameResolver> Scope::StoredNames(const std::string& project) {
  return {std::shared_ptr<void>(), &StoredEnvironment(project).names};  // the scope owns it
}

catalog::Transaction Scope::Begin(const std::vector<catalog::Lock>& locks) {
  // A dry run waits for nobody.
  return {services().catalog, context(), request().dry_run ? std::vector<catalog::Lock>() : locks,
          state_->staging()};
}

const catalog::Snapshot& Scope::snapshot() {
  if (!state_->snapshot) state_->snapshot = state_->Latest();
  return *state_->snapshot;
}

catalog::TableName Scope::TableNameOf(const sql::NamePath& path) const {
  const bool in_session = path.size() == 2 && path[0] == "_SESSION";
  if (session() != nullptr && session()->temporary_tables && (path.size() == 1 || in_session)) {
    catalog::TableName name{session()->temporary_tables->project, session()->temporary_tables->dataset,
                            path.back()};
    if (in_session || state_->Latest().FindTable(name)) return name;
  }
  return PermanentNameOf(path);
}

catalog::TableName Scope::PermanentNameOf(const sql::NamePath& path) const {
  if (path.size() > 1) {
    catalog::DatasetName dataset = DatasetNameOf({path.begin(), path.end() - 1});
    return {std::move(dataset.project), std::move(dataset.dataset), path.back()};
  }
  const auto& dataset = default_dataset();
  if (!dataset || dataset->dataset.empty()) throw NotQualified(path.at(0));
  return {dataset->project, dataset->dataset, path.at(0)};
}

catalog::DatasetName Scope::DatasetNameOf(const sql::NamePath& path) const {
  if (path.size() == 1) return {default_dataset() ? default_dataset()->project : context().project, path[0]};
  const std::string project = ProjectOf(path, 1);
  // Only a project of a domain, such as example.com:project, has dots.
  if (path.size() > 2 && project.find(':') == std::string::npos) {
    throw Invalid(fmt::format("Invalid project ID '{}'. Project IDs must contain letters, digits, or dashes.",
                              project));
  }
  return {project, path.back()};
}

void Scope::UseDataset(const catalog::DatasetName& name) {
  const catalog::DatasetPtr dataset = snapshot().FindDataset(name);
  // It is wherever its session is.
  if (dataset && catalog::IsTemporary(name))
    return RequireOwner(context().caller, dataset->owner, "Dataset " + name.ToString());
  SuggestLocation(dataset ? dataset->location : "US");
  if (!dataset || dataset->location != context().location) {
    throw Error(Reason::kNotFound, fmt::format("{} was not found in location {}",
                                               catalog::DatasetNotFound(name).message, context().location));
  }
}

catalog::TablePtr Scope::GetTable(const catalog::TableName& name) {
  catalog::TablePtr table = catalog::IsResult(name) ? GetTableAnywhere(name) : snapshot().FindTable(name);
  if (table && table->result) {
    SuggestLocation(table->location);
  } else {
    UseDataset(name.parent());
  }
  if (table) return table;
  SuggestLocation("US");
  throw Error(Reason::kNotFound, fmt::format("{} was not found in location {}",
                                             catalog::TableNotFound(name).message, context().location));
}

catalog::TablePtr Scope::GetTableAnywhere(const catalog::TableName& name) {
  catalog::TablePtr table = snapshot().GetTable(name);
  if (table->result) RequireOwner(context().caller, table->owner, "Table " + name.ToString());
  if (catalog::IsTemporary(name.parent())) UseDataset(name.parent());
  return table;
}

void Scope::SuggestLocation(const std::string& location) {
  if (state_->context.location.empty()) state_->context.location = catalog::CanonicalLocation(location);
}

std::shared_ptr<const engine::StoredRows> Scope::Store(const std::string& engine_sql, Schema schema) {
  return engine::Connection(services().database, context()).Store(engine_sql, std::move(schema));
}

std::unique_ptr<engine::BatchSource> Scope::Read(const Rows& rows) {
  return std::make_unique<OwnConnectionSource>(services().database, context(), rows.sql, rows.schema,
                                               rows.streams);
}

bool Scope::Streams(const sql::Query& query) const {
  const sql::PlainSource source = sql::PlainSourceOf(query);
  return query.ordered || source.is_sort || state_->reads.IsStored(source.table_name);
}

std::unique_ptr<engine::BatchSource> Scope::Stream(const std::string& engine_sql, Schema schema) {
  return std::make_unique<OwnConnectionSource>(services().database, context(), engine_sql, std::move(schema),
                                               true);
}

std::vector<std::vector<Value>> Scope::Fetch(const std::string& engine_sql, const std::vector<Type>& types) {
  return engine::Connection(services().database, context()).Fetch(engine_sql, types);
}

std::string Scope::Scannable(const Schema& schema, engine::ScannedSource::Opener open) {
  return state_->scanned.emplace_back(context(), TypesOf(schema), std::move(open)).sql();
}

int64_t Scope::FetchCount(const std::string& rows) {
  return Fetch("SELECT count(*) FROM " + rows, {TypeKind::kInt64}).at(0).at(0).int64();
}

void Scope::Account(const sql::Query& query) {
  if (!state_->reads.empty()) state_->Count(sql::TablesRead(query));
}

Outcome Scope::NewOutcome(std::string statement_type) const {
  return {.statement_type = std::move(statement_type),
          .referenced_tables = state_->reads.Referenced(),
          .bytes_processed = state_->bytes_processed,
          .location = context().location,
          .statistics = state_->reads.Statistics()};
}

Error NotQualified(const std::string& table) {
  return {Reason::kInvalid,
          fmt::format("Table \"{}\" must be qualified with a dataset (e.g. dataset.table).", table), table};
}

}  // namespace nq::statements
