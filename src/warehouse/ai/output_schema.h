#pragma once

#include <string>

#include "base/json_fields.h"
#include "types/type.h"

namespace nq::warehouse {

// The form that an answer must have.
struct AnswerForm {
  Type type = TypeKind::kString;
  Json schema;  // a JSON Schema, or null for free text
};

// Of a STRING, INT64, FLOAT64 or BOOL.
AnswerForm ScalarForm(TypeKind kind);
// A STRUCT, from "name TYPE [OPTIONS(description = '...')], ...". Throws Invalid.
AnswerForm ParseOutputSchema(const std::string& text);

}  // namespace nq::warehouse
