#pragma once

#include <string>

#include "base/context.h"
#include "engine/database.h"
#include "engine/kernel.h"
#include "storage/table.h"

// The engine takes any filter to drop four rows of five, and so orders joins badly if every table has a test
// of its rows' versions. This lets it leave out the tests that no row can fail.
namespace nq::storage {

// Records that the table is about to get rows of that version. It must come before they are written.
void AnnounceRows(const PhysicalTable& physical, int64_t version);
// Records that the table has rows from before this process, whose versions are not known.
void AnnounceOldRows(const PhysicalTable& physical);

// A condition for the context's statements, which the engine works out while it plans: whether it is certain
// that the physical table has no rows later than `table`.
std::string HasNoNewerRows(const Context& context, engine::Database& database, const Table& table);

engine::ScalarKernel NewestVersionKernel();

}  // namespace nq::storage
