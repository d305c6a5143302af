#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "jobs/job_types.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "statements/job_log.h"
#include "warehouse/operation.h"
#include "warehouse/write/clones.h"
#include "warehouse/write/copy.h"
#include "warehouse/write/destination.h"

namespace nq::jobs {
namespace {

std::vector<TableName> SourcesFrom(const Submission& submission) {
  std::vector<TableName> sources;
  for (const Json& source : ArrayOrEmpty(submission.options, "sourceTables"))
    sources.push_back(TableNameFrom(source, submission.context.project));
  if (sources.empty())
    sources.push_back(
        TableNameFrom(RequireObject(submission.options, "sourceTable"), submission.context.project));
  if (sources.size() > limits::kCopySources)
    throw Invalid(fmt::format("Too many source tables: a copy job takes at most {}.", limits::kCopySources));
  return sources;
}

// Nothing for a plain copy.
std::optional<warehouse::CopyKind> CloneKindFrom(const Submission& submission, size_t sources) {
  using enum warehouse::CopyKind;
  const std::string operation = AsciiUpper(FindString(submission.options, "operationType").value_or("COPY"));
  if (operation == "COPY" || operation == "OPERATION_TYPE_UNSPECIFIED") return std::nullopt;
  if (operation != "SNAPSHOT" && operation != "RESTORE" && operation != "CLONE")
    throw Invalid(fmt::format("Invalid value for operationType: {} is not a valid value", operation));
  if (sources != 1)
    throw Invalid(fmt::format("A copy job with the operationType {} takes one source table.", operation));
  return operation == "SNAPSHOT" ? kSnapshot : operation == "CLONE" ? kClone : kCopy;
}

}  // namespace

Plan PlanCopy(const Submission& submission) {
  std::vector<TableName> sources = SourcesFrom(submission);
  const std::optional<warehouse::CopyKind> clone = CloneKindFrom(submission, sources.size());
  warehouse::Destination destination = DestinationFrom(submission, warehouse::WriteDisposition::kEmpty);
  if (destination.write == warehouse::WriteDisposition::kTruncateData)
    throw Invalid("WRITE_TRUNCATE_DATA is not supported for copy jobs.");
  destination.options.expires_ms = MillisFrom(submission.options, "destinationExpirationTime");
  return {LocationOf(submission, destination.name.parent()),
          [&services = submission.services, sources = std::move(sources), destination, clone](
              const Context& context, statements::JobLog& /*jobs*/, Report& report) {
            warehouse::Operation operation(services, context);
            const CopyStatistics copied =
                clone ? warehouse::CloneTable(operation, sources[0], destination, *clone)
                      : warehouse::CopyTables(operation, sources, destination);
            operation.Execute();
            report.statistics.copy = copied;
          }};
}

}  // namespace nq::jobs
