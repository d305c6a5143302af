#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/temp_file.h"
#include "formats/file_source.h"
#include "statements/destination.h"
#include "statements/scope.h"

namespace nq::statements {

struct Loaded {
  // As in a load job's statistics.load.
  Json Statistics() const;

  formats::ReadStatistics read;
  int64_t logical_bytes = 0;
};

// The properties of a new table, where they depend on the schema that is found in the files.
using PropertiesFor = std::function<catalog::Properties(const Schema& schema)>;

// Reads the options' URIs, or else the upload, into the destination in one atomic step.
Loaded Load(Scope& scope, Destination destination, formats::ReadOptions options,
            const std::shared_ptr<const TempFile>& upload, const PropertiesFor& properties = {});

// Throws unless the destination's dataset exists and the options, the files or the table give a schema.
void CheckLoad(const catalog::Snapshot& snapshot, const Destination& destination,
               const formats::ReadOptions& options);

// Evaluates default expressions for rows that leave a column out. The services must outlive it.
formats::DefaultValues DefaultsOf(Scope& scope);

}  // namespace nq::statements
