#pragma once

#include <memory>

#include "base/temp_file.h"
#include "types/schema.h"

namespace nq::cli {

// A schema that keeps every value of all the lines: a string stays one unless it is a date or a time in ISO's
// spelling, and a number loses no digit. Throws Invalid, with the line.
Schema SchemaOfJsonSeed(const std::shared_ptr<const TempFile>& file, const std::string& encoding);

}  // namespace nq::cli
