#include "cli/instance.h"

#include <future>

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/log.h"
#include "base/ordered_pipeline.h"
#include "cli/seeds/seeder.h"
#include "platform/clock.h"
#include "sql/functions/batch_budget.h"
#include "sql/functions/function.h"
#include "statements/script/validation.h"
#include "storage/logical_size.h"
#include "storage/negative_zero.h"
#include "storage/newer_rows.h"
#include "types/civil.h"
#include "warehouse/notes.h"

namespace nq::cli {
namespace {

engine::Kernels Kernels() {
  engine::Kernels kernels = sql::AllKernels();
  kernels.scalars.push_back(storage::LogicalSizeKernel());
  kernels.scalars.push_back(storage::NewestVersionKernel());
  std::ranges::move(storage::NegativeZeroKernels(), std::back_inserter(kernels.scalars));
  return kernels;
}

engine::DatabaseOptions ApplyResourceLimits(engine::DatabaseOptions engine, const InstanceOptions& options) {
  if (options.threads > 0) SetWorkerCount(options.threads);
  if (options.memory_bytes > 0) sql::LimitBatchBytes(options.memory_bytes);
  engine.memory_bytes = options.memory_bytes;
  return engine;
}

// Before anything reads the time.
InstanceOptions WithClockSet(InstanceOptions options) {
  HoldClock(options.now_micros);
  return options;
}

// A document that is there while seeds are being applied, so that a start after a kill can tell.
constexpr const char* kSeedingKey = "seeding";

}  // namespace

Instance::Instance(const InstanceOptions& options)
    : options_(WithClockSet(options)),
      folder_(options.data_dir),
      database_(ApplyResourceLimits(folder_.engine_options(), options), Kernels()),
      catalog_(database_, options.data_dir),
      store_(options.store),
      services_{options.settings, database_, catalog_, store_, statements::ValidateProcedure},
      probing_(options, services_),
      jobs_(services_, options.data_dir),
      router_({services_, jobs_, scheduler_}) {
  TimeZone::CheckFiles();
  // Only a folder that has opened is upgraded, so that the version that wrote it can still try a damaged one.
  folder_.Upgrade();
  catalog_.Start();
  AddOwnRoutes();
}

void Instance::Seed() {
  Seeder seeder(router_, jobs_, {options_.settings.project, options_.dataset});
  if (catalog_.snapshot().FindDocument(kSeedingKey)) {
    log::Warning("The last start was stopped while it applied its seeds, so what they had made is dropped.");
    jobs_.Reset();
  }
  const bool applies = !options_.seeds.empty() && catalog_.snapshot().ListProjects().empty();
  if (applies) warehouse::StoreNote(services_, {}, kSeedingKey, JsonBag());
  if (!options_.dataset.empty()) seeder.AddDataset({options_.settings.project, options_.dataset});
  if (options_.seeds.empty()) return;
  if (!applies) return log::Info("The data folder has datasets already, so the seeds are not applied.");
  try {
    for (const std::string& path : options_.seeds) seeder.Apply(path);
  } catch (...) {
    jobs_.Reset();
    throw;
  }
  warehouse::StoreNote(services_, {}, kSeedingKey, std::nullopt);
}

void Instance::SeedUnless(const std::function<bool()>& should_stop) {
  std::future<void> seeded = std::async(std::launch::async, [this] { Seed(); });
  while (seeded.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (should_stop()) jobs_.CancelAll();
  }
  seeded.get();
}

void Instance::AddOwnRoutes() {
  router_.Add("GET", "/nearquery/v1/info",
              [this](const api::Request& /*request*/, api::Backend& /*backend*/) {
                return api::JsonResponse({{"version", Version()}, {"project", options_.settings.project}});
              });
  router_.Add("POST", "/nearquery/v1/reset",
              [this](const api::Request& /*request*/, api::Backend& /*backend*/) {
                const std::lock_guard lock(resetting_);
                scheduler_.Reset([this] {
                  jobs_.Reset();
                  HoldClock(options_.now_micros);
                  probing_.Rewind();
                });
                Seed();
                return api::NoContent();
              });
}

}  // namespace nq::cli
