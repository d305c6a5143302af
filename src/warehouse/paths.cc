#include "warehouse/paths.h"

#include <fmt/format.h>

#include "base/text.h"

namespace nq::warehouse {

TableName Paths::TableNameOf(const sql::NamePath& path) const {
  const bool in_session = path.size() == 2 && path[0] == "_SESSION";
  if (temporary_dataset && (path.size() == 1 || in_session)) {
    TableName name{temporary_dataset->project, temporary_dataset->dataset, path.back()};
    if (in_session || operation.Latest().FindTable(name)) return name;
  }
  return PermanentNameOf(path);
}

TableName Paths::PermanentNameOf(const sql::NamePath& path) const {
  if (path.size() == 1 && !has_dataset()) throw NotQualified(path[0]);
  DatasetName dataset = path.size() == 1 ? *default_dataset : DatasetNameOf({path.begin(), path.end() - 1});
  return {std::move(dataset.project), std::move(dataset.dataset), path.back()};
}

DatasetName Paths::DatasetNameOf(const sql::NamePath& path) const {
  if (path.size() == 1) return {project(), path[0]};
  const std::string named = Join({path.begin(), path.end() - 1}, ".");
  // Only a project of a domain, such as example.com:project, has dots.
  if (path.size() > 2 && named.find(':') == std::string::npos) {
    throw Invalid(
        fmt::format("Invalid project ID '{}'. Project IDs must contain letters, digits, or dashes.", named));
  }
  return {named, path.back()};
}

Error NotQualified(const std::string& table) {
  return {Reason::kInvalid,
          fmt::format("Table \"{}\" must be qualified with a dataset (e.g. dataset.table).", table), table};
}

}  // namespace nq::warehouse
