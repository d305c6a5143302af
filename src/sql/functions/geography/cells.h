#pragma once

#include <string>

// SQL for the S2 cells by which geographies are joined.
namespace nq::sql {

// A list of cells, none inside another, that hold all that is within `distance` metres of the geography. It
// has none if either is NULL. If `may_fail` and one of them does, the cells are the whole earth.
std::string CellsWithin(const std::string& geography, const std::string& distance, bool may_fail);

// The numbers of the first and the last of the finest cells in a cell.
std::string CellStart(const std::string& cell);
std::string CellEnd(const std::string& cell);

// The least CellStart of what two lists of cells have in common.
std::string FirstSharedStart(const std::string& cells, const std::string& others);

}  // namespace nq::sql
