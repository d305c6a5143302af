#include "jobs/activity.h"

#include <fmt/format.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/log.h"
#include "base/text.h"
#include "jobs/job.h"

namespace nq::jobs {
namespace {

constexpr size_t kLoggedSqlBytes = 160;

struct Metrics {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& jobs =
      prometheus::BuildCounter()
          .Name("nearquery_jobs_total")
          .Help("Finished jobs, by type and by outcome: ok, or the reason of the error.")
          .Register(registry);
  prometheus::Family<prometheus::Histogram>& durations = prometheus::BuildHistogram()
                                                             .Name("nearquery_job_duration_seconds")
                                                             .Help("From a job's start to its end.")
                                                             .Register(registry);
  prometheus::Gauge& running = prometheus::BuildGauge()
                                   .Name("nearquery_jobs_running")
                                   .Help("Jobs that are running now.")
                                   .Register(registry)
                                   .Add({});
  prometheus::Counter& bytes = prometheus::BuildCounter()
                                   .Name("nearquery_processed_bytes_total")
                                   .Help("The sum of the queries' totalBytesProcessed.")
                                   .Register(registry)
                                   .Add({});
  const prometheus::Histogram::BucketBoundaries seconds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600};
};

// On one line, and cut at the end of a character.
std::string Abridged(std::string_view sql) {
  std::string line;
  for (const char c : TrimSpace(sql)) {
    if (line.size() >= kLoggedSqlBytes && (c & 0xC0) != 0x80) return line + "...";
    const bool space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!space || !line.ends_with(' ')) line += space ? ' ' : c;
  }
  return line;
}

std::string TableText(const Json& reference) {
  return fmt::format("{}.{}", FindString(reference, "datasetId").value_or(""),
                     FindString(reference, "tableId").value_or(""));
}

std::string Describe(const Job::Identity& job) {
  const Json& options = ObjectOrEmpty(job.configuration.json(), job.type);
  if (job.type == "query") {
    const auto& sql = options.at("query").get_ref<const std::string&>();
    return log::Enabled(log::Level::kDebug) ? sql : Abridged(sql);
  }
  if (job.type == "extract") return "extract of " + TableText(ObjectOrEmpty(options, "sourceTable"));
  return job.type + " into " + TableText(ObjectOrEmpty(options, "destinationTable"));
}

void Log(const Job::Identity& job, const std::optional<Error>& error, std::string_view outcome,
         int64_t milliseconds) {
  const std::string work = Describe(job);
  std::string message = fmt::format("Job {}:{} {} in {} ms: {}", job.project, job.id,
                                    error ? "failed" : "done", milliseconds, work);
  log::Fields fields = {{"project", job.project}, {"job", job.id},      {"type", job.type},
                        {"outcome", outcome},     {"ms", milliseconds}, {"work", work}};
  if (error) {
    message += " -> " + error->message;
    fields.emplace_back("error", error->message);
  }
  log::Info(message, fields);
}

}  // namespace

Activity::Activity(SharedState& server, const Job& job) : server_(server), job_(job) {
  if (!job_.identity().id.empty()) server_.Of<Metrics>().running.Increment();
}

Activity::~Activity() {
  const Job::Identity& job = job_.identity();
  if (job.id.empty()) return;
  const Job::Progress end = job_.progress();
  const std::string outcome(end.error ? ReasonName(end.error->reason) : "ok");
  const int64_t milliseconds = end.ended_ms - end.started_ms;
  auto& metrics = server_.Of<Metrics>();
  metrics.jobs.Add({{"type", job.type}, {"outcome", outcome}}).Increment();
  metrics.durations.Add({{"type", job.type}}, metrics.seconds)
      .Observe(static_cast<double>(milliseconds) / 1000);
  if (end.statistics.query)
    metrics.bytes.Increment(static_cast<double>(end.statistics.query->bytes_processed));
  metrics.running.Decrement();
  if (log::Enabled(log::Level::kInfo)) Log(job, end.error, outcome, milliseconds);
}

std::string MetricsText(SharedState& server) {
  return prometheus::TextSerializer().Serialize(server.Of<Metrics>().registry.Collect());
}

}  // namespace nq::jobs
