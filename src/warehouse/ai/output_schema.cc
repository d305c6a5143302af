#include "warehouse/ai/output_schema.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/parser.h"

namespace nq::warehouse {
namespace {

Json JsonSchemaOf(const Type& type, const sql::ast::Type& written) {
  Json schema;
  if (type.is(TypeKind::kArray)) {
    schema = {{"type", "array"}, {"items", JsonSchemaOf(type.element(), written.parts.at(0))}};
  } else if (type.is(TypeKind::kStruct)) {
    schema = {{"type", "object"}, {"additionalProperties", false}};
    std::set<std::string> names;
    for (const auto& [name, field] : type.fields()) {
      if (name.empty() || !names.insert(AsciiLower(name)).second)
        throw Invalid("Each field needs a name of its own");
      schema["properties"][name] = JsonSchemaOf(field, written.parts.at(names.size() - 1));
      schema["required"].push_back(name);
    }
    if (names.empty()) throw Invalid("It needs a field");
  } else {
    schema = ScalarForm(type.kind()).schema;
  }
  for (const sql::ast::Option& option : written.options) {
    if (!EqualsIgnoreCase(option.name.text, "description") ||
        option.value->kind != sql::ast::ExprKind::kString)
      throw Invalid("The only option of a field is description, a string");
    schema["description"] = option.value->text;
  }
  return schema;
}

}  // namespace

AnswerForm ScalarForm(TypeKind kind) {
  const char* name = kind == TypeKind::kString    ? "string"
                     : kind == TypeKind::kInt64   ? "integer"
                     : kind == TypeKind::kFloat64 ? "number"
                     : kind == TypeKind::kBool    ? "boolean"
                                                  : nullptr;
  if (name == nullptr)
    throw Invalid("The types are STRING, INT64, FLOAT64, BOOL, ARRAY and STRUCT, not " +
                  std::string(KindName(kind)));
  return {kind, {{"type", name}}};
}

AnswerForm ParseOutputSchema(const std::string& text) try {
  const std::string whole = "STRUCT< " + text + "\n>";
  sql::TokenCursor in(whole);
  const sql::ast::Type written = sql::ParseColumnType(in);
  in.ExpectEnd();
  const Type type = sql::ResolveType(written);
  return {type, JsonSchemaOf(type, written)};
} catch (const Error& error) {
  throw Invalid("Invalid output_schema: " + error.MessageWithoutPosition());
}

}  // namespace nq::warehouse
