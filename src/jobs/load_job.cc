#include <fmt/format.h>

#include "base/context.h"
#include "base/error.h"
#include "base/json_fields.h"
#include "formats/options/read_options.h"
#include "jobs/job_types.h"
#include "model/json_codec.h"
#include "model/notes.h"
#include "statements/job_log.h"
#include "statements/session.h"
#include "warehouse/connections/file_access.h"
#include "warehouse/operation.h"
#include "warehouse/write/destination.h"
#include "warehouse/write/load.h"

namespace nq::jobs {

namespace {

// destinationTableProperties are for a new table, and must not contradict one that exists.
void CheckSameProperties(const TablePtr& table, const Notes& given) {
  if (!table) return;
  const Json own = JsonCodec::Write(table->options.notes);
  const Json wanted = JsonCodec::Write(given);
  for (const auto& [key, value] : wanted.items()) {
    if (nlohmann::json(own.value(key, Json())) != nlohmann::json(value))
      throw Invalid(fmt::format("destinationTableProperties.{} differs from that of the table {}.", key,
                                table->name.ToString()));
  }
}

}  // namespace

Plan PlanLoad(const Submission& submission) {
  const warehouse::Destination destination =
      DestinationFrom(submission, warehouse::WriteDisposition::kAppend);
  const auto options = formats::ReadOptions::FromJson(submission.options);
  if (FindBool(submission.options, "createSession").value_or(false))
    throw Unsupported("createSession in a load job");
  std::string session;
  for (const Json& property : ArrayOrEmpty(submission.options, "connectionProperties")) {
    const std::string key = RequireString(property, "key");
    // Refuses: other connection properties than `session_id` in a load job
    if (key != "session_id") throw Unsupported("The connection property '" + key + "' in a load job");
    session = RequireString(property, "value");
  }
  if (submission.upload == nullptr && options.uris.empty()) {
    throw Invalid("Load configuration must specify at least one source URI");
  }
  if (submission.upload != nullptr &&
      (!options.uris.empty() || options.hive || options.format == formats::SourceFormat::kDatastoreBackup)) {
    throw Invalid("An upload cannot have sourceUris or hivePartitioningOptions, or be a DATASTORE_BACKUP");
  }
  if (options.hive && options.hive->requires_filter)
    throw Invalid("hivePartitioningOptions.requirePartitionFilter cannot be set in a load job.");
  warehouse::RefuseOtherClouds("A load job", options.uris);
  warehouse::CheckLoad(submission.services.catalog.snapshot(), destination, options);

  return {LocationOf(submission, destination.name.parent()),
          [&services = submission.services, destination, options, session, upload = submission.upload](
              const Context& context, statements::JobLog&, Report& report) {
            std::shared_ptr<statements::Session> joined;
            std::unique_lock<std::timed_mutex> turn;
            if (!session.empty()) {
              joined = statements::Sessions::Of(services).Get(session);
              turn = statements::Enter(*joined, context);
              report.statistics.session = session;
              if (joined->transaction) throw Invalid("Load jobs are not supported in a transaction");
            }
            warehouse::Operation operation(services, context);
            operation.UseDataset(destination.name.parent());
            CheckSameProperties(services.catalog.snapshot().FindTable(destination.name),
                                destination.options.notes);
            warehouse::Loaded loaded = warehouse::Load(operation, destination, options, upload);
            operation.Execute();
            report.statistics.load = loaded.statistics;
            report.warnings = std::move(loaded.skipped);
          }};
}

}  // namespace nq::jobs
