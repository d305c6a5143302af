#pragma once

#include <optional>
#include <string>

#include "sql/analyzer/names.h"
#include "warehouse/accounting/meter.h"
#include "warehouse/information_schema/job_list.h"
#include "warehouse/operation.h"
#include "warehouse/paths.h"

namespace nq::warehouse {

// Whether the path ends in INFORMATION_SCHEMA.<view> or __TABLES__.
bool IsMetadataView(const sql::NamePath& path);
// `stored_project` is that of the view or routine that holds the path, if any does.
sql::TableSource MetadataSource(Operation& operation, Meter& meter, const Paths& paths, const JobList* jobs,
                                const sql::NamePath& path, const std::optional<std::string>& stored_project);

}  // namespace nq::warehouse
