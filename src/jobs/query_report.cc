#include "jobs/query_report.h"

#include <utility>

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "model/job_statistics.h"
#include "statements/request.h"

namespace nq::jobs {

Report ReportOf(const statements::Outcome& outcome, bool dry_run) {
  Report report{.statistics = {.query = outcome.statistics,
                               .session = outcome.session,
                               .transaction = outcome.transaction},
                .labels = outcome.labels,
                .warnings = outcome.warnings,
                .location = outcome.location,
                .result = outcome.result};
  QueryStatistics& query = *report.statistics.query;
  query.is_estimate = dry_run;
  if (dry_run) query.bytes_billed = 0;
  if (outcome.result) query.schema.reset();  // which the table has
  if (outcome.result || outcome.target)
    report.options =
        JsonBag().With("destinationTable", ToJson(outcome.result ? outcome.result->name : *outcome.target));
  return report;
}

}  // namespace nq::jobs
