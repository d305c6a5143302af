#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "model/dataset.h"
#include "warehouse/information_schema/job_list.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// What a query of a view covers: one dataset, or those of a project in one location.
struct Coverage {
  Operation& operation;
  std::string project;
  std::string location;
  std::vector<DatasetPtr> datasets;
  const JobList* jobs = nullptr;  // null outside a query job
};

// Rows are JSON objects by column name. A member that is absent is NULL, and a TIMESTAMP is in milliseconds.
struct MetadataView {
  std::string_view name;
  std::string columns;  // "name TYPE, ..."; a name alone is a STRING
  std::function<void(const Coverage& coverage, Json& rows)> list;
  bool regional = false;  // it takes no dataset qualifier
};

std::span<const MetadataView> TableViews();
std::span<const MetadataView> DatasetViews();  // datasets and routines
std::span<const MetadataView> JobViews();

}  // namespace nq::warehouse
