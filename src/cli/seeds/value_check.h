#pragma once

#include <string_view>

#include "engine/batch.h"
#include "formats/cells/cell_parser.h"

namespace nq::cli {

// Tries text as a load would read it into a declared field. The load's own refusal could not say where in the
// seed the value is, and would advise options that a seed cannot have.
class ValueCheck {
 public:
  explicit ValueCheck(Field field) : field_(std::move(field)), scratch_({field_.element_type()}) {}

  // Throws Invalid, quoting the value as it was `written`.
  void Check(std::string_view text, std::string_view written);

 private:
  const Field field_;
  const formats::CellParser parser_{{}, formats::TextDialect::kJson};
  engine::Batch scratch_;
  size_t used_ = 0;
};

}  // namespace nq::cli
