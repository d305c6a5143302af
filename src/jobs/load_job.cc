#include "base/json_fields.h"
#include "catalog/catalog.h"
#include "jobs/job_types.h"
#include "statements/load.h"

namespace nq::jobs {

Plan PlanLoad(const Submission& submission) {
  const statements::Destination destination =
      DestinationFrom(submission, statements::WriteDisposition::kAppend);
  const auto options = formats::ReadOptions::FromJson(submission.options);
  if (FindBool(submission.options, "createSession").value_or(false))
    throw Unsupported("createSession in a load job");
  if (submission.upload == nullptr && options.uris.empty()) {
    throw Invalid("Load configuration must specify at least one source URI");
  }
  if (submission.upload != nullptr &&
      (!options.uris.empty() || options.hive || options.format == formats::SourceFormat::kDatastoreBackup)) {
    throw Invalid("An upload cannot have sourceUris or hivePartitioningOptions, or be a DATASTORE_BACKUP");
  }
  statements::CheckLoad(submission.services.catalog.snapshot(), destination, options);

  return {LocationOf(submission, destination.name.parent()),
          [&services = submission.services, destination, options, upload = submission.upload](
              const Context& context, statements::JobLog&, Report& report) {
            statements::Scope scope(services, context);
            scope.UseDataset(destination.name.parent());
            const statements::Loaded loaded = statements::Load(scope, destination, options, upload);
            report.statistics = report.statistics.With("load", loaded.Statistics());
            report.warnings = loaded.read.skipped;
          }};
}

}  // namespace nq::jobs
