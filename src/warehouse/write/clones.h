#pragma once

#include <cstdint>
#include <optional>

#include "model/names.h"
#include "storage/table.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

enum class CopyKind { kCopy, kClone, kSnapshot };

// What CREATE TABLE LIKE takes from a table.
Table DefinitionOf(const Table& source, const TableName& name);

// A table for the caller to create, and the rows that FillClone then gives it.
struct Clone {
  Table table;
  TablePtr source;
};

// It has the source's definition and policies as of the time. The source's name may carry an @time decorator.
// Cloning a snapshot restores it.
Clone PrepareClone(Operation& operation, const TableName& source, std::optional<int64_t> as_of,
                   const TableName& name, CopyKind kind);

// Gives a table that has just been created the source's schema and rows.
TablePtr FillClone(Operation& operation, Table table, const Table& source);

}  // namespace nq::warehouse
