#include "formats/json/insert_request.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "base/limits.h"
#include "base/text.h"
#include "formats/bytes/text_blocks.h"

namespace nq::formats {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr char kEmptyObject[2 + TextBlock::kPadding] = "{}";

Error BadPayload(std::string_view cause) {
  return Invalid(fmt::format("Invalid JSON payload received. {}", cause));
}

// Google's APIs take a boolean as a string too, and a string as a number.
std::string ScalarText(ondemand::value value) {
  if (value.is_string()) return std::string(value.get_string().value());
  if (!value.is_scalar()) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
  return std::string(TrimSpace(value.raw_json_token()));
}

bool Flag(std::string_view key, ondemand::value value) {
  const std::optional<bool> flag = CellParser::Bool(ScalarText(value));
  if (!flag) throw BadPayload(fmt::format("{} must be true or false.", key));
  return *flag;
}

// simdjson's errors do not say where they are.
template <typename Read>
void ReadingMember(std::string_view key, const Read& read) try {
  read();
} catch (const simdjson::simdjson_error& error) {
  throw BadPayload(fmt::format("Invalid value at '{}'. {}", key, error.what()));
}

InsertRequest::Row RowOf(ondemand::object object) {
  InsertRequest::Row row{"", kEmptyObject};
  for (ondemand::field member : object) {
    const std::string_view key = member.unescaped_key();
    if (member.value().is_null()) continue;
    ReadingMember(key, [&] {
      if (key == "json") row.json = member.value().get_object().raw_json();
      if (key == "insertId") row.insert_id = ScalarText(member.value());
    });
  }
  if (Utf8Length(row.insert_id) > limits::kInsertIdCharacters) {
    throw Invalid(fmt::format("The row insert id {} is too long. The limit is {} characters.",
                              Excerpt(row.insert_id), limits::kInsertIdCharacters));
  }
  return row;
}

std::string DescribeBadCell(const JsonFault& fault, const CellParser& parser) {
  const Field& field = *fault.field;
  std::string complaint = parser.Complaint(field, fault.text);
  if (complaint != CellParser::kPlainComplaint) return complaint;
  const std::string type =
      field.kind == TypeKind::kFloat64 ? "floating point" : AsciiLower(RestTypeName(field.kind));
  return fmt::format("Cannot convert value to {} (bad value): {}", type, Excerpt(fault.text));
}

std::string Describe(const JsonFault& fault, const CellParser& parser) {
  using Kind = JsonFault::Kind;
  switch (fault.kind) {
    case Kind::kSyntax:
      throw BadPayload(fault.text);
    case Kind::kUnknownField:
      return fmt::format("no such field: {}.", fault.path);
    case Kind::kRepeatedKey:
      return fmt::format("Multiple definitions of field: {}.", fault.path);
    case Kind::kMissingRequired:
    case Kind::kNullRequired:
      return fmt::format("Missing required field: {}.", fault.path);
    case Kind::kNullElement:
      return "Field value cannot be empty.";
    case Kind::kNotArray:
      return fmt::format("Repeated value added outside of an array, field: {}.", fault.path);
    case Kind::kUnexpectedArray:
      return fmt::format("Array specified for non-repeated field: {}.", fault.path);
    case Kind::kNotRecord:
      return fmt::format("Invalid value for the record field: {}.", fault.path);
    case Kind::kUnexpectedRecord:
      return fmt::format("This field: {} is not a record.", fault.path);
    case Kind::kBadValue:
      break;
  }
  return DescribeBadCell(fault, parser);
}

}  // namespace

InsertRequest::InsertRequest(std::string body) : body_(std::move(body)) {
  const size_t length = body_.size();
  body_.resize(length + TextBlock::kPadding);
  try {
    ondemand::parser parser;
    ondemand::document document = parser.iterate(body_.data(), length, body_.size());
    for (ondemand::field member : document.get_object()) {
      const std::string_view key = member.unescaped_key();
      if (member.value().is_null()) continue;
      ReadingMember(key, [&] {
        if (key == "skipInvalidRows") skip_invalid_rows = Flag(key, member.value());
        if (key == "ignoreUnknownValues") ignore_unknown_values = Flag(key, member.value());
        if (key == "templateSuffix") template_suffix = ScalarText(member.value());
        if (key != "rows") return;
        for (ondemand::object row : member.value().get_array()) rows.push_back(RowOf(row));
      });
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  } catch (const simdjson::simdjson_error& error) {
    throw BadPayload(error.what());
  }
  if (rows.empty()) throw Invalid("No rows present in the request.");
  if (rows.size() > limits::kInsertAllRows) {
    throw Invalid(fmt::format("too many rows present in the request, limit: {} row count: {}.",
                              limits::kInsertAllRows, rows.size()));
  }
}

Error InsertError(const JsonFault& fault, const CellParser& parser) {
  return {Reason::kInvalid, Describe(fault, parser), fault.path};
}

}  // namespace nq::formats
