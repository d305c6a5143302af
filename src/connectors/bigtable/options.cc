#include "connectors/bigtable/options.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "connectors/bigtable/client.h"
#include "warehouse/options/lenient_json.h"

namespace nq::connectors {
namespace {

using warehouse::AllowOnlyKeys;

// What a family or a column sets, over what it inherits.
CellFormat FormatFrom(const Json& json, CellFormat format) {
  static const std::map<std::string, TypeKind> kKinds = {
      {"BYTES", TypeKind::kBytes},   {"STRING", TypeKind::kString}, {"INTEGER", TypeKind::kInt64},
      {"FLOAT", TypeKind::kFloat64}, {"BOOLEAN", TypeKind::kBool},  {"JSON", TypeKind::kJson}};
  RefuseMembers(json, "A Bigtable column", {"protoConfig"});
  if (const std::string type = FindString(json, "type").value_or(""); !type.empty()) {
    if (!kKinds.contains(type))
      throw Invalid(
          fmt::format("type must be BYTES, STRING, INTEGER, FLOAT, BOOLEAN or JSON, not '{}'", type));
    format.kind = kKinds.at(type);
  }
  if (const std::string encoding = FindString(json, "encoding").value_or(""); !encoding.empty()) {
    // Refuses: the Bigtable encoding `PROTO_BINARY`
    if (encoding == "PROTO_BINARY") throw Unsupported("The encoding PROTO_BINARY");
    if (encoding != "TEXT" && encoding != "BINARY")
      throw Invalid(fmt::format("encoding must be BINARY or TEXT, not '{}'", encoding));
    format.is_text = encoding == "TEXT";
  }
  format.only_latest = FindBool(json, "onlyReadLatest").value_or(format.only_latest);
  return format;
}

std::optional<std::string> QualifierFrom(const Json& column) {
  auto text = FindString(column, "qualifierString");
  const auto encoded = FindString(column, "qualifierEncoded");
  if (!encoded) return text;
  if (text) throw Invalid("a column cannot have both qualifierString and qualifierEncoded");
  auto bytes = Base64Decode(*encoded);
  if (!bytes) throw Invalid(fmt::format("qualifierEncoded '{}' is not base64", *encoded));
  return bytes;
}

BigtableFamily& AddFamily(const Json& json, std::vector<BigtableFamily>& families) {
  std::string id = FindString(json, "familyId").value_or("");
  if (id.empty()) throw Invalid("a column family has no familyId");
  if (std::ranges::count(families, id, &BigtableFamily::id) > 0)
    throw Invalid(fmt::format("the column family '{}' is listed twice", id));
  return families.emplace_back(std::move(id), FormatFrom(json, {}));
}

void AddColumn(BigtableColumn column, BigtableFamily& family) {
  for (const BigtableColumn& other : family.columns) {
    if (other.field == column.field || other.qualifier == column.qualifier) {
      throw Invalid(fmt::format("two columns of the family '{}' have the field '{}' or the qualifier {}",
                                family.id, column.field, QuoteBigtableBytes(column.qualifier)));
    }
  }
  family.columns.push_back(std::move(column));
}

BigtableColumn ReadColumnFrom(const Json& json, const CellFormat& inherited) {
  static const RE2 kIdentifier(R"([a-zA-Z]\w*)");
  AllowOnlyKeys(json, {"qualifierString", "qualifierEncoded", "fieldName", "type", "encoding",
                       "onlyReadLatest", "protoConfig"});
  const auto qualifier = QualifierFrom(json);
  if (!qualifier) throw Invalid("a column needs qualifierString or qualifierEncoded");
  std::string field = FindString(json, "fieldName").value_or("");
  if (field.empty()) field = *qualifier;
  if (!RE2::FullMatch(field, kIdentifier)) {
    throw Invalid(fmt::format("the column {} needs a fieldName of letters, digits and underscores",
                              QuoteBigtableBytes(*qualifier)));
  }
  return {std::move(field), *qualifier, FormatFrom(json, inherited)};
}

}  // namespace

std::vector<BigtableFamily> ExportedFamiliesFrom(const Json& options) {
  AllowOnlyKeys(options, {"columnFamilies"});
  std::vector<BigtableFamily> families;
  for (const Json& json : ArrayOrEmpty(options, "columnFamilies")) {
    AllowOnlyKeys(json, {"familyId", "encoding", "columns"});
    BigtableFamily& family = AddFamily(json, families);
    for (const Json& column : ArrayOrEmpty(json, "columns")) {
      AllowOnlyKeys(column, {"qualifierString", "qualifierEncoded", "fieldName"});
      const auto field = FindString(column, "fieldName");
      if (!field) throw Invalid(fmt::format("a column of the family '{}' has no fieldName", family.id));
      AddColumn({*field, QualifierFrom(column).value_or(*field)}, family);
    }
  }
  return families;
}

BigtableTableOptions BigtableTableOptions::From(const Json& options) {
  AllowOnlyKeys(options, {"columnFamilies", "ignoreUnspecifiedColumnFamilies", "readRowkeyAsString",
                          "outputColumnFamiliesAsJson"});
  RefuseMembers(options, "A Bigtable table", {"outputColumnFamiliesAsJson"});
  BigtableTableOptions read{
      .ignores_other_families = FindBool(options, "ignoreUnspecifiedColumnFamilies").value_or(false),
      .key_is_string = FindBool(options, "readRowkeyAsString").value_or(false)};
  for (const Json& json : ArrayOrEmpty(options, "columnFamilies")) {
    AllowOnlyKeys(json, {"familyId", "type", "encoding", "onlyReadLatest", "columns", "protoConfig"});
    BigtableFamily& family = AddFamily(json, read.families);
    for (const Json& column : ArrayOrEmpty(json, "columns"))
      AddColumn(ReadColumnFrom(column, family.format), family);
  }
  return read;
}

}  // namespace nq::connectors
