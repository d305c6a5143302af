#pragma once

#include <string>

#include "sql/functions/call.h"

namespace nq::sql {

// For an ARRAY of keys, a list with one list for each group of equal ones: their places, from 1. Groups are
// in the order of their first keys.
std::string GroupPlaces(const Argument& keys);

// For each of the keys, the places of the others that would be in its group. Neither ARRAY may be NULL.
std::string MatchPlaces(const Argument& keys, const Argument& others);

}  // namespace nq::sql
