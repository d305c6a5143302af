#pragma once

#include <string>
#include <vector>

#include "formats/options/file_options.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

struct Extract {
  TableName table;
  std::vector<std::string> uris;
  formats::FileOptions file;
};

// The work of an extract job: one table to files, all or nothing.
ExtractStatistics ExtractTable(Operation& operation, const Extract& extract);

}  // namespace nq::warehouse
