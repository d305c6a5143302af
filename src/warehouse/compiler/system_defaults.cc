#include "warehouse/compiler/system_defaults.h"

#include <optional>
#include <string>
#include <string_view>

#include "base/context.h"
#include "base/text.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/paths.h"

namespace nq::warehouse {

std::optional<Value> DefaultSystemVariable(const Paths& paths, std::string_view name) {
  const std::string key = AsciiLower(name);
  const Context& context = paths.operation.context();
  if (key == "project_id") return Value::String(context.project);
  if (key == "dataset_project_id") return Value::String(paths.project());
  if (key == "dataset_id" && paths.has_dataset()) return Value::String(paths.default_dataset->dataset);
  if (key == "time_zone") return Value::String(context.time_zone);
  if (key == "location") return Value::String(context.location.empty() ? "US" : context.location);
  for (const char* text : {"current_job_id", "dataset_id", "last_job_id", "query_label", "reservation",
                           "script.job_id", "session_id"}) {
    if (key == text) return Value::Null(TypeKind::kString);
  }
  for (const char* count : {"row_count", "script.bytes_billed", "script.bytes_processed",
                            "script.num_child_jobs", "script.slot_ms"}) {
    if (key == count) return Value::Null(TypeKind::kInt64);
  }
  if (key == "script.creation_time") return Value::Null(TypeKind::kTimestamp);
  return std::nullopt;
}

}  // namespace nq::warehouse
