#pragma once

#include <boost/multiprecision/cpp_bin_float.hpp>

namespace nq::sql {

// A float with 64 bits of mantissa, in which BigQuery takes the steps of some functions. It is done in
// software, as `long double` is another type on each processor.
using ExtendedFloat = boost::multiprecision::cpp_bin_float_double_extended;

}  // namespace nq::sql
