#pragma once

#include <string>

#include "base/context.h"
#include "storage/table.h"

// What a table's row access policies let a caller see.
namespace nq::warehouse {

// GoogleSQL for the rows that the caller may see; empty if that is all of them.
std::string RowFilter(const Caller& caller, const Table& table);

// Throws accessDenied unless the caller may see all rows.
void RequireFullAccess(const Caller& caller, const Table& table);

}  // namespace nq::warehouse
