#include "formats/json/json_rows.h"

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <array>
#include <map>
#include <unordered_map>

#include "base/text.h"
#include "formats/bytes/text_blocks.h"
#include "formats/cells/typed_values.h"
#include "types/text_form.h"

namespace nq::formats {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = JsonFault::Kind;

static_assert(TextBlock::kPadding >= simdjson::SIMDJSON_PADDING);

// A field with what it takes to find its members quickly. The row itself is a record too.
struct Node {
  Node(Field described, std::string full_name, bool is_column);

  Field field;
  std::string path;
  bool has_default;
  std::vector<Node> members;                          // a RANGE has "start" and "end"
  std::unordered_map<std::string, size_t> positions;  // by lower-case name
};

Node::Node(Field described, std::string full_name, bool is_column)
    : field(std::move(described)),
      path(std::move(full_name)),
      has_default(is_column && !field.default_expression.empty()) {
  if (field.kind == TypeKind::kRange) {
    field.fields = {{.name = "start", .kind = field.range_element},
                    {.name = "end", .kind = field.range_element}};
  }
  for (const Field& member : field.fields) {
    positions.emplace(AsciiLower(member.name), members.size());
    members.emplace_back(member, ChildPath(path, member.name), path.empty());
  }
}

// JSON writers often spell a whole number "3.0".
std::string_view WithoutZeroFraction(std::string_view number) {
  const size_t last = number.find_last_not_of('0');
  return last != std::string_view::npos && number[last] == '.' ? number.substr(0, last) : number;
}

}  // namespace

struct JsonRowDecoder::Plan {
  Node row;
  const CellParser& parser;
  bool ignore_unknown;
  JsonColumns json_columns;
};

// Each Read function returns false after setting fault_.
class JsonRowDecoder::Writer::Rows {
 public:
  Rows(const Plan& plan, engine::Batch& batch) : plan_(plan), batch_(batch) {
    for (size_t i = 0; i < plan.row.members.size(); ++i) columns_.push_back(batch.writer(i));
  }

  std::optional<JsonFault> Add(std::string_view text) {
    const size_t omitted_before = omitted_.size();
    if (ReadRow(text)) {
      ++count_;
      return std::nullopt;
    }
    omitted_.resize(omitted_before);
    seen_.clear();
    return std::move(fault_);
  }

  std::vector<Block::Cell> Finish() {
    batch_.set_rows(count_);
    return std::move(omitted_);
  }

 private:
  bool ReadRow(std::string_view text) {
    ondemand::document document;
    ondemand::object object;
    if (!Ok(parser_.iterate(text.data(), text.size(), text.size() + TextBlock::kPadding).get(document)))
      return false;
    if (!text.starts_with('{') && !TrimSpace(text).starts_with('{'))
      return Syntax("Value encountered without start of object");
    if (!Ok(document.get_object().get(object)) || !ReadMembers(plan_.row, object, nullptr, count_))
      return false;
    return document.at_end() || Syntax("Parser terminated before end of string");
  }

  // `record` is null for the row itself, whose writers are kept.
  bool ReadMembers(const Node& node, ondemand::object& object, engine::VectorWriter* record, size_t row) {
    const size_t count = node.members.size();
    const size_t base = seen_.size();
    seen_.resize(base + count);
    const auto with_writer = [&](size_t position, const auto& write) {
      if (record == nullptr) return write(columns_[position]);
      engine::VectorWriter writer = record->field(position);
      return write(writer);
    };

    size_t position = 0;
    size_t found = 0;
    for (auto member : object) {
      ondemand::field entry;
      if (!Ok(std::move(member).get(entry))) return false;
      // Keys mostly come in the schema's order.
      if (position >= count || entry.escaped_key() != node.members[position].field.name) {
        std::string_view key;
        if (!Ok(entry.unescaped_key().get(key))) return false;
        const auto known = node.positions.find(AsciiLower(key));
        if (known == node.positions.end()) {
          if (plan_.ignore_unknown) continue;
          fault_ = {Kind::kUnknownField, ChildPath(node.path, Excerpt(key))};
          return false;
        }
        position = known->second;
      }
      const Node& child = node.members[position];
      if (std::exchange(seen_[base + position], 1) != 0) return Refuse(Kind::kRepeatedKey, child);
      if (!with_writer(position, [&](engine::VectorWriter& out) {
            return ReadField(child, entry.value(), out, row);
          })) {
        return false;
      }
      ++position;
      ++found;
    }
    for (size_t i = 0; found < count && i < count; ++i) {
      if (seen_[base + i] != 0) continue;
      const Node& child = node.members[i];
      if (child.has_default) {
        omitted_.push_back({row, i});
      } else if (child.field.mode == Mode::kRequired) {
        return Refuse(Kind::kMissingRequired, child);
      }
      with_writer(i, [&](engine::VectorWriter& out) { SetAbsent(child.field, out, row); });
    }
    seen_.resize(base);
    return true;
  }

  bool TypeOf(ondemand::value& value, ondemand::json_type& type) {
    if (!Ok(value.type().get(type))) return false;
    bool is_null = false;
    const bool bad_null =
        type == ondemand::json_type::null && (value.is_null().get(is_null) != simdjson::SUCCESS || !is_null);
    return (type != ondemand::json_type::unknown && !bad_null) || Unexpected(value);
  }

  bool ReadField(const Node& node, ondemand::value& value, engine::VectorWriter& out, size_t row) {
    ondemand::json_type type{};
    if (!TypeOf(value, type)) return false;
    if (type == ondemand::json_type::null) {
      if (node.field.mode != Mode::kRepeated && Embeds(node)) return SetJsonNull(out, row);
      SetAbsent(node.field, out, row);
      return node.field.mode != Mode::kRequired || Refuse(Kind::kNullRequired, node);
    }
    if (node.field.mode != Mode::kRepeated) return ReadValue(node, value, type, out, row);
    if (type == ondemand::json_type::array) return ReadArray(node, value, out, row);
    // A load takes one object for an array of one record.
    if (type != ondemand::json_type::object || node.field.kind != TypeKind::kStruct ||
        plan_.json_columns != JsonColumns::kEmbedded)
      return Refuse(Kind::kNotArray, node);
    const size_t place = out.AppendList(row, 1);
    engine::VectorWriter elements = out.elements();
    if (ReadValue(node, value, type, elements, place)) return true;
    elements.SetNull(place);
    return false;
  }

  bool Embeds(const Node& node) const {
    return node.field.kind == TypeKind::kJson && plan_.json_columns == JsonColumns::kEmbedded;
  }

  static bool SetJsonNull(engine::VectorWriter& out, size_t row) {
    out.Set(row, "null");
    return true;
  }

  bool ReadArray(const Node& node, ondemand::value& value, engine::VectorWriter& out, size_t row) {
    ondemand::array array;
    size_t length = 0;
    if (!Ok(value.get_array().get(array)) || !Ok(array.count_elements().get(length))) return false;
    size_t next = out.AppendList(row, length);
    const size_t end = next + length;
    engine::VectorWriter elements = out.elements();
    for (auto item : array) {
      // Counting passes over the elements unread, so in broken text it may find fewer.
      if (next == end) return Ok(simdjson::TAPE_ERROR);
      ondemand::value element;
      if (!Ok(item.get(element)) || !ReadElement(node, element, elements, next)) {
        // The row is dropped, but its elements stay in the vector and must hold something.
        while (next < end) elements.SetNull(next++);
        return false;
      }
      ++next;
    }
    return true;
  }

  bool ReadElement(const Node& node, ondemand::value& value, engine::VectorWriter& out, size_t row) {
    ondemand::json_type type{};
    if (!TypeOf(value, type)) return false;
    if (type != ondemand::json_type::null) return ReadValue(node, value, type, out, row);
    return Embeds(node) ? SetJsonNull(out, row) : Refuse(Kind::kNullElement, node);
  }

  bool ReadValue(const Node& node, ondemand::value& value, ondemand::json_type type,
                 engine::VectorWriter& out, size_t row) {
    const TypeKind kind = node.field.kind;
    std::string_view text;
    if (Embeds(node)) return Ok(value.raw_json().get(text)) && ReadText(node, text, false, out, row);
    if (type == ondemand::json_type::array) return Refuse(Kind::kUnexpectedArray, node);
    if (type == ondemand::json_type::object) {
      if (node.members.empty()) return Refuse(Kind::kUnexpectedRecord, node);
      ondemand::object object;
      out.SetNotNull(row);
      return Ok(value.get_object().get(object)) && ReadMembers(node, object, &out, row) &&
             (kind != TypeKind::kRange || CheckRange(node, out, row));
    }
    if (kind == TypeKind::kStruct) return Refuse(Kind::kNotRecord, node);
    if (type == ondemand::json_type::string)
      return Ok(value.get_string().get(text)) && ReadText(node, text, true, out, row);

    text = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    if (type == ondemand::json_type::boolean ? text != "true" && text != "false"
                                             : !Type(kind).is_number() && !ParseFloat64(text)) {
      return Unexpected(value);
    }
    if (kind == TypeKind::kBytes) return RefuseValue(node, text, false);
    return ReadText(node, kind == TypeKind::kInt64 ? WithoutZeroFraction(text) : text, false, out, row);
  }

  bool ReadText(const Node& node, std::string_view text, bool is_string, engine::VectorWriter& out,
                size_t row) {
    return plan_.parser.Parse(node.field, text, out, row) || RefuseValue(node, text, is_string);
  }

  bool CheckRange(const Node& node, const engine::VectorWriter& out, size_t row) {
    std::array<int64_t, 2> ends{};
    for (size_t i = 0; i < ends.size(); ++i) {
      const engine::VectorReader end(out.field(i).handle());
      if (end.IsNull(row)) return true;
      ends[i] = node.field.range_element == TypeKind::kDate ? end.Get<int32_t>(row) : end.Get<int64_t>(row);
    }
    return ends[0] < ends[1] || RefuseValue(node, "a range that does not start before its end", false);
  }

  bool Ok(simdjson::error_code error) {
    return error == simdjson::SUCCESS || Syntax(simdjson::error_message(error));
  }

  bool Unexpected(ondemand::value& value) {
    return Syntax("Unexpected token " + Excerpt(TrimSpace(value.raw_json_token())));
  }

  bool Syntax(std::string cause) {
    fault_ = {.kind = Kind::kSyntax, .text = std::move(cause)};
    return false;
  }

  bool Refuse(Kind kind, const Node& node) {
    fault_ = {kind, node.path, &node.field};
    return false;
  }

  bool RefuseValue(const Node& node, std::string_view text, bool is_string) {
    fault_ = {Kind::kBadValue, node.path, &node.field, std::string(text), is_string};
    return false;
  }

  const Plan& plan_;
  engine::Batch& batch_;
  ondemand::parser parser_;
  std::vector<engine::VectorWriter> columns_;
  std::vector<char> seen_;  // a flag for each member of the records being read
  std::vector<Block::Cell> omitted_;
  size_t count_ = 0;
  JsonFault fault_{};
};

JsonRowDecoder::JsonRowDecoder(const Schema& schema, const CellParser& parser, bool ignore_unknown,
                               JsonColumns json_columns)
    : plan_(new Plan{Node({.kind = TypeKind::kStruct, .fields = schema}, "", false), parser, ignore_unknown,
                     json_columns}) {}

JsonRowDecoder::~JsonRowDecoder() = default;

JsonRowDecoder::Writer::Writer(const JsonRowDecoder& decoder, engine::Batch& batch)
    : rows_(std::make_unique<Rows>(*decoder.plan_, batch)) {}

JsonRowDecoder::Writer::~Writer() = default;

std::optional<JsonFault> JsonRowDecoder::Writer::Add(std::string_view object) { return rows_->Add(object); }

std::vector<Block::Cell> JsonRowDecoder::Writer::Finish() { return rows_->Finish(); }

}  // namespace nq::formats
