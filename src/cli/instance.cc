#include "cli/instance.h"

#include "base/json_fields.h"
#include "base/log.h"
#include "base/ordered_pipeline.h"
#include "cli/seeds/seeder.h"
#include "sql/functions/function.h"
#include "statements/logical_size.h"
#include "types/civil.h"

namespace nq::cli {
namespace {

engine::Kernels Kernels() {
  engine::Kernels kernels = sql::AllKernels();
  kernels.scalars.push_back(statements::LogicalSizeKernel());
  return kernels;
}

engine::DatabaseOptions ApplyResourceLimits(engine::DatabaseOptions engine, const InstanceOptions& options) {
  if (options.threads > 0) SetWorkerCount(options.threads);
  engine.memory_bytes = options.memory_bytes;
  return engine;
}

// A document that is there while seeds are being applied, so that a start after a kill can tell.
constexpr const char* kSeedingKey = "seeding";

void MarkSeeding(catalog::Catalog& catalog, bool under_way) {
  catalog::Transaction transaction(catalog, {}, {catalog::Lock::OnDocument(kSeedingKey)});
  under_way ? transaction.PutDocument(kSeedingKey, {}) : transaction.DropDocument(kSeedingKey);
  transaction.Commit();
}

}  // namespace

Instance::Instance(const InstanceOptions& options)
    : options_(options),
      folder_(options.data_dir),
      database_(ApplyResourceLimits(folder_.engine_options(), options), Kernels()),
      catalog_(database_, options.data_dir),
      store_(options.store),
      services_{options.settings, database_, catalog_, store_},
      jobs_(services_, options.data_dir),
      router_({services_, jobs_}) {
  TimeZone::CheckFiles();
  AddOwnRoutes();
}

void Instance::Seed() {
  Seeder seeder(router_, jobs_, {options_.settings.project, options_.dataset});
  if (catalog_.snapshot().FindDocument(kSeedingKey)) {
    log::Warning("The last start was stopped while it applied its seeds, so what they had made is dropped.");
    jobs_.Reset();
  }
  const bool applies = !options_.seeds.empty() && catalog_.snapshot().ListProjects().empty();
  if (applies) MarkSeeding(catalog_, true);
  if (!options_.dataset.empty()) seeder.AddDataset({options_.settings.project, options_.dataset});
  if (options_.seeds.empty()) return;
  if (!applies) return log::Info("The data folder has datasets already, so the seeds are not applied.");
  try {
    for (const std::string& path : options_.seeds) seeder.Apply(path);
  } catch (...) {
    jobs_.Reset();
    throw;
  }
  MarkSeeding(catalog_, false);
}

void Instance::AddOwnRoutes() {
  router_.Add("GET", "/nearquery/v1/info",
              [this](const api::Request& /*request*/, api::Backend& /*backend*/) {
                return api::JsonResponse({{"version", Version()}, {"project", options_.settings.project}});
              });
  router_.Add("POST", "/nearquery/v1/reset",
              [this](const api::Request& /*request*/, api::Backend& /*backend*/) {
                const std::lock_guard lock(resetting_);
                jobs_.Reset();
                Seed();
                return api::NoContent();
              });
}

}  // namespace nq::cli
