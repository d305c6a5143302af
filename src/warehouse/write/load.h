#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/temp_file.h"
#include "catalog/contents.h"
#include "formats/file_source.h"
#include "formats/format.h"
#include "formats/options/read_options.h"
#include "model/job_statistics.h"
#include "model/table_metadata.h"
#include "types/schema.h"
#include "warehouse/operation.h"
#include "warehouse/write/destination.h"

namespace nq::warehouse {

struct Loaded {
  LoadStatistics statistics;
  std::vector<Error> skipped;  // the first of the bad rows
};

// The options of a new table, where they depend on the schema that is found in the files.
using OptionsFor = std::function<TableOptions(const Schema& schema)>;

// Reads the options' URIs, or else the upload, into the destination, whose lock it takes.
Loaded Load(Operation& operation, Destination destination, formats::ReadOptions options,
            const std::shared_ptr<const TempFile>& upload, const OptionsFor& table_options = {});

// Throws unless the destination's dataset exists and the options, the files or the table give a schema.
void CheckLoad(const catalog::Snapshot& snapshot, const Destination& destination,
               const formats::ReadOptions& options);

// Evaluates default expressions for rows that leave a column out. The services must outlive it.
formats::DefaultValues DefaultsOf(Operation& operation);

}  // namespace nq::warehouse
