#pragma once

#include <string>

#include "model/dataset.h"
#include "model/routine.h"
#include "sql/parser/statement.h"
#include "storage/table.h"
#include "types/schema.h"

// The statements that would make what the catalog holds, as INFORMATION_SCHEMA shows them.
namespace nq::warehouse {

// A column's type, with its parameters and any NOT NULL inside it.
std::string TypeText(const Field& field);

sql::ast::Object ObjectOf(const Table& table);
sql::ast::Object ObjectOf(const Routine& routine);

std::string DdlOf(const Dataset& dataset);
std::string DdlOf(const Table& table);
std::string DdlOf(const Routine& routine);

}  // namespace nq::warehouse
