#include "statements/script/system_variables.h"

#include <optional>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "model/notes.h"
#include "sql/analyzer/analyzer.h"
#include "statements/session.h"
#include "types/civil.h"
#include "types/type.h"
#include "warehouse/compiler/system_defaults.h"

namespace nq::statements {
namespace {

Labels LabelsFrom(const Value& text) {
  Json labels = Json::object();
  if (text.is_null() || text.string().empty()) return {};
  for (const std::string& label : Split(text.string(), ',')) {
    const size_t colon = std::min(label.find(':'), label.size());
    labels[std::string(TrimSpace(label.substr(0, colon)))] =
        TrimSpace(label.substr(std::min(colon + 1, label.size())));
  }
  return LabelsOf({{"labels", labels}});
}

}  // namespace

void SetSystemVariable(Invocation& run, const sql::ast::Name& name, const sql::ast::Expr& value) {
  const std::string key = AsciiLower(name.text);
  if (!run.FindSystemVariable(key) && !warehouse::DefaultSystemVariable(run.paths(), key))
    throw QueryError("Unrecognized name: @@" + name.text, name.position);
  const bool nullable =
      key == "dataset_id" || key == "dataset_project_id" || key == "query_label" || key == "reservation";
  if (!nullable && key != "time_zone" && key != "location") {
    throw QueryError("System variable @@" + name.text + " is read-only", name.position);
  }
  Value setting = sql::EvaluateConstant(value, run.environment(), TypeKind::kString);
  if (setting.is_null() && !nullable) throw QueryError("@@" + key + " cannot be NULL", value.position);
  if (key == "query_label") return SetQueryLabel(run.session, setting);
  if (key == "time_zone") TimeZone::Named(setting.string());
  if (key == "location") {
    const std::string location = CanonicalLocation(setting.string());
    if (!run.operation.context().location.empty() && run.operation.context().location != location) {
      throw QueryError("@@location cannot change from " + run.operation.context().location, value.position);
    }
    run.session.location = location;
  }
  run.session.system_variables[key] = std::move(setting);
}

void SetQueryLabel(Session& session, const Value& text) {
  ValidateLabels(LabelsFrom(text));
  session.system_variables["query_label"] = text;
}

Labels QueryLabels(const Session& session) {
  const auto found = session.system_variables.find("query_label");
  return found == session.system_variables.end() ? Labels() : LabelsFrom(found->second);
}

void RememberJob(Session& session, const std::string& id, const Outcome& outcome) {
  const std::optional<DmlCounts>& changed = outcome.statistics.dml;
  session.system_variables["row_count"] =
      changed ? Value::Int64(changed->total()) : Value::Null(TypeKind::kInt64);
  session.system_variables["last_job_id"] = Value::String(id);
}

}  // namespace nq::statements
