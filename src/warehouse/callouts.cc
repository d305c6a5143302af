#include "warehouse/callouts.h"

#include <memory>
#include <utility>

namespace nq::warehouse {

sql::Routine RoutineFor(Operation& operation, std::string name, sql::Callout callout) {
  const auto kept = std::make_shared<sql::Callout>(std::move(callout));
  operation.runner().Keep(kept);
  sql::Routine routine{.name = std::move(name),
                       .result = kept->result,
                       .lower = sql::LoweringOf(kept, operation.context()),
                       .is_volatile = true,
                       .calls_out = true};
  for (const Type& type : kept->parameters) routine.parameters.push_back({.type = type});
  return routine;
}

}  // namespace nq::warehouse
