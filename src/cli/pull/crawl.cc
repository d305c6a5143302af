#include "cli/pull/crawl.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "base/json_fields.h"
#include "cli/client/terminal.h"
#include "cli/pull/row_literals.h"

namespace nq::cli {
namespace {

using ApiPath = std::vector<std::string>;

ApiPath PathOf(const DatasetName& name, const ApiPath& below = {}) {
  ApiPath path = {name.project, "datasets", name.dataset};
  path.insert(path.end(), below.begin(), below.end());
  return path;
}

bool IsRefusal(const Error& error) {
  return error.reason != Reason::kAuthError && error.reason != Reason::kRateLimitExceeded;
}

// Each call waits far longer than it computes. Throws the first failure, once all have stopped.
template <typename Item>
void InParallel(const std::set<Item>& set, const std::function<void(const Item&)>& work) {
  constexpr size_t kCallsAtOnce = 8;
  const std::vector<Item> items(set.begin(), set.end());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(kCallsAtOnce, items.size())) {
    workers.push_back(std::async(std::launch::async, [&] {
      try {
        for (size_t i = next++; i < items.size(); i = next++) work(items[i]);
      } catch (...) {
        next = items.size();
        throw;
      }
    }));
  }
  ProgressLine progress;
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      progress.Show(fmt::format("reading {} of {}", std::min(next.load(), items.size()), items.size()));
    worker.get();
  }
}

class Crawler {
 public:
  Crawler(const RemoteApi& api, int64_t rows_per_table) : api_(api), rows_per_table_(rows_per_table) {}

  Pulled Run(const std::vector<DatasetName>& sources) {
    for (const DatasetName& source : sources)
      source.dataset.empty() ? AddProject(source.project) : AddWhole(source);
    for (std::set<ObjectName> tried; !wanted_.empty();) {
      std::set<ObjectName> round = std::exchange(wanted_, {});
      std::erase_if(round,
                    [&](const ObjectName& object) { return !tried.insert(object).second || !Reach(object); });
      InParallel<ObjectName>(round, [this](const ObjectName& object) {
        Attempt(object.name.ToString() + " is left out", [&] { Add(object); });
      });
    }
    // What only seemed to be referred to may have led to a dataset.
    std::set<DatasetName> used = whole_;
    for (const auto& [object, pulled] : pulled_.objects) used.insert(object.name.parent());
    std::erase_if(pulled_.datasets, [&](const auto& entry) { return !used.contains(entry.first); });
    return std::move(pulled_);
  }

 private:
  // A reference to what does not exist shows when its SQL is tried, if it is a reference at all.
  void Attempt(const std::string& consequence, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (!IsRefusal(error)) throw;
      const std::lock_guard lock(mutex_);
      if (error.reason != Reason::kNotFound) pulled_.warnings.insert(consequence + ": " + error.message);
    }
  }

  void AddProject(const std::string& project) {
    std::set<DatasetName> names;
    for (const Json& item : api_.List({project, "datasets"}, "datasets"))
      names.insert({project, RequireString(RequireObject(item, "datasetReference"), "datasetId")});
    if (names.empty())
      throw Invalid(fmt::format("The project {} has no dataset that the caller can see.", project));
    InParallel<DatasetName>(names, [this](const DatasetName& name) {
      Attempt(name.ToString() + " is left out", [&] { AddWhole(name); });
    });
  }

  void AddDataset(const DatasetName& name) {
    ValidateName(name);
    const Json resource = api_.Get(PathOf(name));
    Dataset dataset{.name = name,
                    .location = CanonicalLocation(FindString(resource, "location").value_or("US")),
                    .options = JsonCodec::Read<DatasetOptions>(resource)};
    const std::lock_guard lock(mutex_);
    pulled_.datasets[name] = std::move(dataset);
  }

  std::set<ObjectName> Listed(const DatasetName& dataset, bool routines) const {
    const std::string kind = routines ? "routine" : "table";
    std::set<ObjectName> objects;
    for (const Json& item : api_.List(PathOf(dataset, {kind + "s"}), kind + "s"))
      objects.insert({{dataset.project, dataset.dataset,
                       RequireString(RequireObject(item, kind + "Reference"), kind + "Id")},
                      routines});
    return objects;
  }

  void AddWhole(const DatasetName& name) {
    AddDataset(name);
    std::set<ObjectName> objects = Listed(name, /*routines=*/false);
    Attempt(fmt::format("The routines of {} are left out", name.ToString()),
            [&] { objects.merge(Listed(name, /*routines=*/true)); });
    const std::lock_guard lock(mutex_);
    whole_.insert(name);
    wanted_.merge(objects);
  }

  // Whether its dataset may have it. Access can be given to one table alone, whose dataset is then unknown.
  bool Reach(const ObjectName& object) {
    const DatasetName name = object.name.parent();
    if (pulled_.datasets.contains(name) || absent_.contains(name)) return !absent_.contains(name);
    try {
      AddDataset(name);
    } catch (const Error& error) {
      if (!IsRefusal(error)) throw;
      if (error.reason == Reason::kAccessDenied) {
        pulled_.datasets[name] = {.name = name, .location = ""};
      } else {
        absent_.insert(name);
      }
    }
    return !absent_.contains(name);
  }

  void Add(const ObjectName& object) {
    ValidateName(object.name);
    PulledObject pulled = object.is_routine ? ReadRoutine(object.name) : ReadTable(object.name);
    std::set<ObjectName> policies_need;
    const auto* table = std::get_if<Table>(&pulled.resource);
    for (const auto& [id, policy] :
         table != nullptr ? table->row_policies : std::map<std::string, RowPolicy>())
      policies_need.merge(Expanded(ReferencesIn(policy.filter, object.name.project)));
    pulled.needs = Expanded(pulled.needs);

    const std::lock_guard lock(mutex_);
    wanted_.insert(pulled.needs.begin(), pulled.needs.end());
    wanted_.merge(policies_need);
    if (Dataset& dataset = pulled_.datasets.at(object.name.parent());
        dataset.location.empty() && table != nullptr)
      dataset.location = table->location;
    pulled_.objects[object] = std::move(pulled);
  }

  // With the tables that each wildcard matches in its place.
  std::set<ObjectName> Expanded(const std::set<ObjectName>& references) {
    std::set<ObjectName> objects;
    for (const ObjectName& reference : references) {
      const std::string& pattern = reference.name.table;
      if (!pattern.ends_with('*')) {
        objects.insert(reference);
        continue;
      }
      Attempt(reference.name.ToString() + " is left out", [&] {
        for (const ObjectName& table : Listed(reference.name.parent(), /*routines=*/false)) {
          if (table.name.table.starts_with(pattern.substr(0, pattern.size() - 1))) objects.insert(table);
        }
      });
    }
    return objects;
  }

  PulledObject ReadRoutine(const TableName& name) const {
    const Json resource = api_.Get(PathOf(name.parent(), {"routines", name.table}));
    RefuseMembers(resource, "A routine", {"remoteFunctionOptions", "sparkOptions", "pythonOptions"});
    auto routine = JsonCodec::Read<Routine>(resource);
    routine.name = name;
    // Refuses: pulling a routine in another language than SQL or JavaScript
    if (routine.language > RoutineLanguage::kJavaScript) throw Unsupported("A routine in that language");
    const bool is_sql = routine.language == RoutineLanguage::kSql;
    return {routine, ReferencesIn(is_sql ? routine.body : "", name.project)};
  }

  PulledObject ReadTable(const TableName& name) {
    const Json resource = api_.Get(PathOf(name.parent(), {"tables", name.table}), {{"view", "BASIC"}});
    Table table{{.name = name,
                 .schema = SchemaFromJson(ObjectOrEmpty(resource, "schema")),
                 .location = CanonicalLocation(FindString(resource, "location").value_or("US")),
                 .options = ReadStored<TableOptions>(resource)}};
    table.kind = table.options.kind();
    PulledObject pulled;
    if (table.kind == TableKind::kView || table.kind == TableKind::kMaterializedView) {
      pulled.needs = ReferencesIn(table.view_query(), name.project);
    } else {
      Attempt(fmt::format("The row access policies of {} are left out", name.ToString()),
              [&] { ReadPolicies(table); });
    }
    for (const ForeignKey& key : table.options.constraints.foreign_keys) pulled.needs.insert({key.parent});
    if (rows_per_table_ > 0 && (table.kind == TableKind::kTable || table.kind == TableKind::kSnapshot))
      Attempt(fmt::format("The rows of {} are left out", name.ToString()),
              [&] { pulled.rows = ReadRows(table); });
    pulled.resource = std::move(table);
    return pulled;
  }

  void ReadPolicies(Table& table) const {
    const ApiPath all = PathOf(table.name.parent(), {"tables", table.name.table, "rowAccessPolicies"});
    std::map<std::string, RowPolicy> policies;
    for (const Json& item : api_.List(all, "rowAccessPolicies")) {
      RowPolicy policy{RequireString(RequireObject(item, "rowAccessPolicyReference"), "policyId"),
                       RequireString(item, "filterPredicate")};
      ApiPath own = all;
      own.push_back(policy.id);
      const Json access = api_.GetIamPolicy(own);
      for (const Json& binding : ArrayOrEmpty(access, "bindings"))
        std::ranges::move(StringList(binding, "members"), std::back_inserter(policy.grantees));
      std::ranges::sort(policy.grantees);
      policies[policy.id] = policy;
    }
    table.row_policies = std::move(policies);
  }

  std::vector<std::string> ReadRows(const Table& table) const {
    std::vector<std::string> rows;
    RemoteApi::Parameters parameters = {{"formatOptions.useInt64Timestamp", "true"}};
    while (std::cmp_less(rows.size(), rows_per_table_) && !table.schema.empty()) {
      parameters["maxResults"] = std::to_string(rows_per_table_ - static_cast<int64_t>(rows.size()));
      const Json page =
          api_.Get(PathOf(table.name.parent(), {"tables", table.name.table, "data"}), parameters);
      for (const Json& row : ArrayOrEmpty(page, "rows")) rows.push_back(RowLiteral(table.schema, row));
      const std::string token = FindString(page, "pageToken").value_or("");
      if (token.empty() || std::exchange(parameters["pageToken"], token) == token) break;
    }
    rows.resize(std::min<size_t>(rows.size(), rows_per_table_));
    std::ranges::sort(rows);
    return rows;
  }

  const RemoteApi& api_;
  const int64_t rows_per_table_;
  std::mutex mutex_;  // guards what follows, while calls run side by side
  Pulled pulled_;
  std::set<ObjectName> wanted_;  // for the next round
  std::set<DatasetName> whole_;
  std::set<DatasetName> absent_;
};

}  // namespace

Pulled Crawl(const RemoteApi& api, const std::vector<DatasetName>& sources, int64_t rows_per_table) {
  return Crawler(api, rows_per_table).Run(sources);
}

}  // namespace nq::cli
