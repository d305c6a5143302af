#include "cli/seeds/json_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/seeds/numbers.h"
#include "formats/bytes/text_blocks.h"
#include "formats/bytes/text_stream.h"
#include "formats/json/json_detect.h"
#include "types/civil.h"

namespace nq::cli {
namespace {

// What the values of one key have shown.
struct KeyShape {
  Field ToField() const {
    Field field{.name = name, .mode = repeated ? Mode::kRepeated : Mode::kNullable};
    for (const KeyShape& member : members) field.fields.push_back(member.ToField());
    if (kinds.size() == 1) field.kind = *kinds.begin() == TypeKind::kInt64 ? numbers.kind() : *kinds.begin();
    if (kinds == std::set{TypeKind::kDate, TypeKind::kTimestamp}) field.kind = TypeKind::kTimestamp;
    if (has_objects)
      field.kind = members.empty() ? TypeKind::kJson : TypeKind::kStruct;  // a record needs a field
    return field;
  }

  std::string name;
  bool repeated = false;
  bool has_objects = false;
  std::set<TypeKind> kinds;  // kInt64 stands for any number
  NumberType numbers;
  std::list<KeyShape> members;
  std::map<std::string, KeyShape*> by_name;  // in lower case
};

TypeKind KindOfString(const std::string& text) {
  constexpr size_t kDateLength = std::string_view("2024-01-31").size();
  if (text.size() >= kDateLength && text[4] == '-' && text[7] == '-' && TrimSpace(text) == text) {
    if (ParseDate(text)) return TypeKind::kDate;
    if (ParseTimestamp(text)) return TypeKind::kTimestamp;
  }
  return text.size() > 5 && text[2] == ':' && text[5] == ':' && ParseTime(text) ? TypeKind::kTime
                                                                                : TypeKind::kString;
}

// The parser's events, as only they give a number's own digits. A value that does not fit is left to the
// load.
class ShapeFinder final : public nlohmann::json_sax<Json> {
 public:
  Schema Finish() const { return row_.ToField().fields; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return See(TypeKind::kBool); }
  bool number_integer(number_integer_t value) override { return SeeNumber(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return SeeNumber(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& digits) override { return SeeNumber(digits); }
  bool string(string_t& text) override { return See(KindOfString(text)); }
  bool binary(binary_t& /*bytes*/) override { return true; }

  bool start_object(size_t /*members*/) override {
    if (open_.size() > static_cast<size_t>(limits::kRecordDepth))
      throw Invalid("the objects are nested too deeply");
    current_->has_objects = true;
    open_.push_back(current_);
    return true;
  }
  bool key(string_t& name) override {
    KeyShape*& known = open_.back()->by_name[AsciiLower(name)];
    if (known == nullptr && ++keys_ > limits::kColumns)
      throw Invalid(fmt::format("there are more than {} keys", limits::kColumns));
    if (known == nullptr) known = &open_.back()->members.emplace_back(KeyShape{.name = name});
    current_ = known;
    return true;
  }
  bool end_object() override {
    current_ = open_.back();
    open_.pop_back();
    return true;
  }
  bool start_array(size_t /*items*/) override { return current_->repeated = true; }
  bool end_array() override { return true; }
  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    fault_ = position;
    return false;
  }
  size_t fault() const { return fault_; }  // the column, counted from 1

 private:
  bool See(TypeKind kind) {
    current_->kinds.insert(kind);
    return true;
  }
  bool SeeNumber(const std::string& digits) {
    current_->numbers.See(digits);
    return See(TypeKind::kInt64);
  }

  KeyShape row_;
  KeyShape* current_ = &row_;
  std::vector<KeyShape*> open_;
  size_t keys_ = 0;
  size_t fault_ = 1;
};

}  // namespace

Schema SchemaOfJsonSeed(const std::shared_ptr<const TempFile>& file, const std::string& encoding) {
  ShapeFinder finder;
  for (formats::TextBlockReader reader(stores::ReaderOf(file), encoding); const auto block = reader.Next();) {
    for (const formats::TextBlock::Record& record : block->records) {
      const std::string_view line = TrimSpace(block->text(record));
      try {
        if (!IsValidUtf8(line) || line.find('\0') != std::string_view::npos)
          throw Invalid("the text is not UTF-8. Save the file with the encoding UTF-8.");
        if (!line.empty() && !(line.starts_with('{') && Json::sax_parse(line, &finder)))
          throw Invalid(fmt::format("this is no JSON object, from '{}' on.{}",
                                    formats::Excerpt(line.substr(std::min(finder.fault(), line.size()) - 1)),
                                    formats::JsonLineAdvice(line)));
      } catch (const Error& error) {
        throw Invalid(fmt::format("line {}: {}", record.line, error.message));
      }
    }
  }
  Schema schema = finder.Finish();
  if (schema.empty())
    throw Invalid("the file has no keys to make columns of. Declare the table in an earlier seed.");
  return schema;
}

}  // namespace nq::cli
