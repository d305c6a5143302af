#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "base/json.h"
#include "catalog/contents.h"
#include "storage/physical_table.h"
#include "storage/timeline.h"

// An entry of the catalog as it is stored. docs/storage.md has the format.
namespace nq::catalog {

// The timelines that stored tables name, by id. Several tables may share one.
using Timelines = std::map<int64_t, std::shared_ptr<storage::Timeline>>;

Json EntryToJson(const Entry& entry);
// Reads either version of the data folder's format.
Entry EntryFromJson(const Json& json, const storage::PhysicalTables::ById& physicals, Timelines& timelines);

}  // namespace nq::catalog
