#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "catalog/contents.h"
#include "catalog/persistent_map.h"
#include "model/names.h"
#include "storage/table.h"

// Tables that were dropped or given another physical table. The catalog keeps them as entries, for time
// travel.
namespace nq::catalog {

inline constexpr std::string_view kFormerKeys = "former/";

std::string FormerKey(const Table& former);
// With an empty table id, the prefix is that of all the dataset's former tables.
std::string FormerPrefix(const TableName& name);

// The table that had the name at that time; null if there was none or it is no longer kept.
TablePtr FormerTableAt(const PersistentMap<Entry>& entries, const TableName& name, int64_t micros);
TablePtr LatestFormerTable(const PersistentMap<Entry>& entries, const TableName& name);

// Adds the changes that keep a table whose `until` is set, and that drop the oldest when there are too many.
// Those that were rewritten are bounded apart, so that dropping other tables cuts no living table's history
// short.
void KeepFormerTable(const PersistentMap<Entry>& entries, const TablePtr& former, Changes& changes);

}  // namespace nq::catalog
