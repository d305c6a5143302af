#include "connectors/bigtable/row_encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "engine/vector.h"
#include "types/text_form.h"

namespace nq::connectors {
namespace {

// Google's limit: a Bigtable key
constexpr size_t kMaxKeyBytes = 4'096;

bool Holds(const Field& field, TypeKind kind) { return field.kind == kind && field.mode != Mode::kRepeated; }

void CheckCellType(const Field& field, const std::string& path) {
  using enum TypeKind;
  for (const TypeKind kind : {kBytes, kString, kInt64, kFloat64, kBool, kJson}) {
    if (Holds(field, kind)) return;
  }
  throw QueryError(
      fmt::format("Column {} has the type {}, which cannot be exported to Bigtable. A cell takes "
                  "BYTES, STRING, INT64, FLOAT64, BOOL or JSON.",
                  path, field.type().ToString()));
}

BigtableEncoder::Family PlanFamily(size_t column, const Field& field, BigtableFamily options) {
  BigtableEncoder::Family family{column, field, std::move(options)};
  if (Holds(field, TypeKind::kJson)) return family;
  if (Holds(field, TypeKind::kStruct)) {
    for (const Field& member : field.fields) {
      CheckCellType(member, field.name + "." + member.name);
      family.qualifiers.push_back(member.name);
    }
  } else {
    CheckCellType(field, field.name);
    family.qualifiers.emplace_back("");
  }
  for (const BigtableColumn& listed : family.options.columns) {
    const auto index =
        field.fields.empty() && listed.field.empty() ? 0 : FindField(field.fields, listed.field);
    if (!index || *index >= family.qualifiers.size()) {
      throw QueryError(
          fmt::format("bigtable_options has the fieldName '{}', and column {} has no such field.{}",
                      listed.field, field.name, field.fields.empty() ? " Use \"\" for a scalar." : ""));
    }
    family.qualifiers[*index] = listed.qualifier;
  }
  return family;
}

std::string BigEndianBytes(uint64_t bits) {
  std::string bytes(sizeof bits, '\0');
  for (size_t i = sizeof bits; i-- > 0; bits >>= 8) bytes[i] = static_cast<char>(bits);
  return bytes;
}

std::string CellBytes(int64_t value, bool is_text) {
  return is_text ? Spell(WriteInt64, value) : BigEndianBytes(value);
}
std::string CellBytes(double value) { return BigEndianBytes(std::bit_cast<uint64_t>(value)); }
std::string CellBytes(bool value, bool is_text) {
  if (is_text) return value ? "true" : "false";
  return {static_cast<char>(value)};
}

// Nothing for NULL.
std::optional<std::string> CellBytes(const engine::VectorReader& values, size_t row, TypeKind kind,
                                     bool is_text) {
  if (values.IsNull(row)) return std::nullopt;
  if (kind == TypeKind::kInt64) return CellBytes(values.Get<int64_t>(row), is_text);
  if (kind == TypeKind::kFloat64) return CellBytes(values.Get<double>(row));
  if (kind == TypeKind::kBool) return CellBytes(values.Get<bool>(row), is_text);
  return std::string(values.Get<std::string_view>(row));
}

std::optional<std::string> JsonCellBytes(const Json& value, bool is_text) {
  if (value.is_null()) return std::nullopt;
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return CellBytes(value.get<bool>(), is_text);
  if (!value.is_number()) return Dump(value);
  const bool is_wide =
      value.is_number_unsigned() && value.get<uint64_t>() > std::numeric_limits<int64_t>::max();
  return value.is_number_float() || is_wide ? CellBytes(value.get<double>())
                                            : CellBytes(value.get<int64_t>(), is_text);
}

// One family's values in a batch.
class FamilyValues {
 public:
  FamilyValues(const BigtableEncoder::Family& family, const engine::Batch& batch)
      : family_(family), values_(batch.reader(family.column)) {
    for (size_t i = 0; i < family.field.fields.size(); ++i) members_.push_back(values_.field(i));
  }

  void AddCells(size_t row, int64_t micros, BigtableRow& out) const {
    const Field& field = family_.field;
    const bool is_text = family_.options.format.is_text;
    if (field.kind != TypeKind::kStruct && field.kind != TypeKind::kJson)
      return Add(family_.qualifiers[0], micros, CellBytes(values_, row, field.kind, is_text), out);
    if (values_.IsNull(row)) return Clear(out);
    if (field.kind == TypeKind::kJson)
      return AddMembers(ParseJson(values_.Get<std::string_view>(row)), micros, out);
    for (size_t i = 0; i < members_.size(); ++i)
      Add(family_.qualifiers[i], micros, CellBytes(members_[i], row, field.fields[i].kind, is_text), out);
  }

 private:
  void Clear(BigtableRow& out) const {
    out.cells.push_back({BigtableCell::kDeleteFamily, family_.options.id});
  }

  void Add(const std::string& qualifier, int64_t micros, std::optional<std::string> value,
           BigtableRow& out) const {
    out.cells.push_back({value ? BigtableCell::kValue : BigtableCell::kDeleteCell, family_.options.id,
                         qualifier, micros, std::move(value).value_or("")});
  }

  void AddMembers(const Json& object, int64_t micros, BigtableRow& out) const {
    if (object.is_null()) return Clear(out);
    if (!object.is_object()) {
      throw QueryError(fmt::format("Column {} must hold JSON objects, and has a JSON {} in the row {}.",
                                   family_.field.name, object.type_name(), QuoteBigtableBytes(out.key)));
    }
    const std::vector<BigtableColumn>& listed = family_.options.columns;
    for (const auto& member : object.items()) {
      const auto renamed = std::ranges::find(listed, member.key(), &BigtableColumn::field);
      Add(renamed == listed.end() ? member.key() : renamed->qualifier, micros,
          JsonCellBytes(member.value(), family_.options.format.is_text), out);
    }
  }

  const BigtableEncoder::Family& family_;
  engine::VectorReader values_;
  std::vector<engine::VectorReader> members_;
};

// Bigtable keeps milliseconds.
int64_t CellTime(int64_t micros, const std::string& key) {
  if (micros < 0) {
    throw QueryError(
        fmt::format("The _CHANGE_TIMESTAMP of the row {} is before 1970, which Bigtable does not take.",
                    QuoteBigtableBytes(key)));
  }
  return micros - micros % 1'000;
}

}  // namespace

BigtableEncoder::BigtableEncoder(const Schema& schema, const std::vector<BigtableFamily>& listed)
    : time_column_(FindField(schema, "_CHANGE_TIMESTAMP")) {
  const auto key = FindField(schema, "rowkey");
  if (!key || !(Holds(schema[*key], TypeKind::kString) || Holds(schema[*key], TypeKind::kBytes)))
    throw QueryError("An export to Bigtable needs a column named rowkey, of type STRING or BYTES.");
  key_column_ = *key;
  if (time_column_ && !Holds(schema[*time_column_], TypeKind::kTimestamp))
    throw QueryError("Column _CHANGE_TIMESTAMP must be of type TIMESTAMP.");
  for (size_t i = 0; i < schema.size(); ++i) {
    if (i == key_column_ || i == time_column_) continue;
    const auto options = std::ranges::find_if(
        listed, [&](const BigtableFamily& family) { return EqualsIgnoreCase(family.id, schema[i].name); });
    families_.push_back(
        PlanFamily(i, schema[i], options == listed.end() ? BigtableFamily{schema[i].name} : *options));
  }
  if (families_.empty()) throw QueryError("An export to Bigtable needs a column to write, besides rowkey.");
  const std::vector<std::string> ids = FamilyIds();
  for (const BigtableFamily& family : listed) {
    if (std::ranges::count(ids, family.id) == 0)
      throw QueryError(fmt::format(
          "bigtable_options has the familyId '{}', and the query has no such column.", family.id));
  }
}

std::vector<std::string> BigtableEncoder::FamilyIds() const {
  std::vector<std::string> ids;
  ids.reserve(families_.size());
  for (const Family& family : families_) ids.push_back(family.options.id);
  return ids;
}

void BigtableEncoder::Encode(const engine::Batch& batch, const std::function<void(BigtableRow)>& take) const {
  const engine::VectorReader keys = batch.reader(key_column_);
  const auto times = time_column_ ? std::optional(batch.reader(*time_column_)) : std::nullopt;
  std::vector<FamilyValues> families;
  size_t cell_count = 0;
  for (const Family& family : families_) {
    families.emplace_back(family, batch);
    cell_count += family.qualifiers.size();
  }
  for (size_t row = 0, rows = batch.rows(); row < rows; ++row) {
    if (keys.IsNull(row)) continue;
    BigtableRow out{std::string(keys.Get<std::string_view>(row))};
    if (out.key.empty() || out.key.size() > kMaxKeyBytes) {
      throw QueryError(fmt::format("A rowkey must have 1 to {} bytes, and {} has {}.", kMaxKeyBytes,
                                   QuoteBigtableBytes(out.key), out.key.size()));
    }
    const int64_t micros = times && !times->IsNull(row) ? CellTime(times->Get<int64_t>(row), out.key) : 0;
    out.cells.reserve(cell_count);
    for (const FamilyValues& family : families) family.AddCells(row, micros, out);
    if (!out.cells.empty()) take(std::move(out));
  }
}

}  // namespace nq::connectors
