#include "cli/seeds/value_check.h"

#include <fmt/format.h>

#include "base/error.h"
#include "formats/bytes/text_stream.h"

namespace nq::cli {

void ValueCheck::Check(std::string_view text, std::string_view written) {
  // A batch keeps every string that was ever set in it.
  if (++used_ % engine::Batch::kCapacity == 0) scratch_ = engine::Batch({field_.element_type()});
  engine::VectorWriter out = scratch_.writer(0);
  if (parser_.Parse(field_, text, out, 0)) return;
  const std::string complaint = parser_.Complaint(field_, text);
  throw Invalid(fmt::format("'{}' is no value for the column {}, of type {}{}", formats::Excerpt(written),
                            field_.name, KindName(field_.kind),
                            complaint == formats::CellParser::kPlainComplaint ? "" : ": " + complaint));
}

}  // namespace nq::cli
