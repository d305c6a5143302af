#include "warehouse/models/model_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "model/sql_type.h"

namespace nq::warehouse {
namespace {

using learning::FeatureRole;

// Statistics are arrays of numbers or of texts. The analyzer knows which.
Json StatisticsJson(const Value& array) {
  Json list = Json::array();
  for (const Value& item : array.items())
    list.push_back(item.is_null()                      ? Json()
                   : item.type().is(TypeKind::kString) ? Json(item.string())
                                                       : Json(item.float64()));
  return list;
}

Value StatisticsFrom(const Json& list) {
  std::vector<Value> items;
  for (const Json& item : list) {
    items.push_back(item.is_number() ? Value::Float64(item)
                    : item.is_null() ? Value::Null(TypeKind::kString)
                                     : Value::String(item));
  }
  const Type type = Type::Array(items.empty() ? TypeKind::kString : items[0].type());
  return {type, std::move(items)};
}

bool IsCategory(const Type& type) {
  return type.kind() >= TypeKind::kBool && type.kind() <= TypeKind::kDatetime;
}

bool IsSparseItem(const Type& type) {
  return type.is(TypeKind::kStruct) && type.fields().size() == 2 &&
         type.fields()[0].type.is(TypeKind::kInt64) && type.fields()[1].type.is_number();
}

bool CanBeFeature(const Type& type) {
  if (!type.is(TypeKind::kStruct)) return RoleOf(type).has_value();
  return !type.fields().empty() && std::ranges::all_of(type.fields(), [](const StructField& field) {
    return !field.name.empty() && RoleOf(field.type);
  });
}

void Expand(const StructField& column, const std::string& sql, bool splits_timestamps,
            ExpandedFeatures& into) {
  const auto& [name, type] = column;
  for (size_t i = 0; type.is(TypeKind::kStruct) && i < type.fields().size(); ++i) {
    const StructField& field = type.fields()[i];
    Expand({name + "_" + field.name, field.type}, fmt::format("{}[OFFSET({})]", sql, i), splits_timestamps,
           into);
  }
  if (type.is(TypeKind::kStruct)) return;
  into.features.push_back({name, *RoleOf(type)});
  into.sql.push_back(ConvertedSql(sql, type));
  if (!type.is(TypeKind::kTimestamp) || !splits_timestamps) return;
  constexpr std::pair<const char*, const char*> kParts[] = {
      {"DOM", "DAY"},    {"DOW", "DAYOFWEEK"}, {"MOY", "MONTH"}, {"HOD", "HOUR"},
      {"MOH", "MINUTE"}, {"WOY", "WEEK"},      {"YEAR", "YEAR"}};
  for (const auto& [prefix, part] : kParts) {
    into.features.push_back({fmt::format("_TS_{}_{}", prefix, name), FeatureRole::kCategory});
    into.sql.push_back(fmt::format("CAST(EXTRACT({} FROM {} AT TIME ZONE 'UTC') AS STRING)", part, sql));
  }
}

}  // namespace

Json ToJson(const ModelColumns& columns) {
  Json json = {{"inputs", SqlFieldsJson(columns.inputs)},
               {"features", SqlFieldsJson(columns.features)},
               {"splitsTimestamps", columns.splits_timestamps}};
  if (columns.label) json["label"] = SqlFieldsJson({*columns.label});
  if (!columns.transform) return json;
  Json& transform = json["transform"] = {{"text", columns.transform->text},
                                         {"inputs", SqlFieldsJson(columns.transform->inputs)}};
  for (const Value& statistics : columns.transform->statistics)
    transform["statistics"].push_back(StatisticsJson(statistics));
  return json;
}

ModelColumns ModelColumnsFrom(const Json& json) {
  ModelColumns columns{.inputs = SqlFieldsFrom(json.at("inputs")),
                       .features = SqlFieldsFrom(json.at("features")),
                       .splits_timestamps = json.at("splitsTimestamps")};
  if (json.contains("label")) columns.label = SqlFieldsFrom(json["label"]).at(0);
  if (const Json* transform = FindObject(json, "transform")) {
    columns.transform = {transform->at("text"), SqlFieldsFrom(transform->at("inputs"))};
    for (const Json& list : ArrayOrEmpty(*transform, "statistics"))
      columns.transform->statistics.push_back(StatisticsFrom(list));
  }
  return columns;
}

std::optional<FeatureRole> RoleOf(const Type& type) {
  if (type.is_number() || type.is(TypeKind::kTimestamp)) return FeatureRole::kNumber;
  if (IsCategory(type)) return FeatureRole::kCategory;
  if (!type.is(TypeKind::kArray)) return std::nullopt;
  if (type.element().is_number()) return FeatureRole::kVector;
  if (IsSparseItem(type.element())) return FeatureRole::kSparse;
  return IsCategory(type.element()) ? std::optional(FeatureRole::kCategories) : std::nullopt;
}

std::string ConvertedSql(const std::string& sql, const Type& type) {
  if (type.is(TypeKind::kTimestamp)) return fmt::format("CAST(UNIX_SECONDS({}) AS FLOAT64)", sql);
  if (type.is(TypeKind::kBytes)) return fmt::format("TO_BASE64({})", sql);
  if (type.is(TypeKind::kStruct))
    return fmt::format("STRUCT(CAST({0}[OFFSET(0)] AS STRING), CAST({0}[OFFSET(1)] AS FLOAT64))", sql);
  if (!type.is(TypeKind::kArray))
    return fmt::format("CAST({} AS {})", sql, type.is_number() ? "FLOAT64" : "STRING");
  if (type.element().is(TypeKind::kFloat64) || type.element().is(TypeKind::kString)) return sql;
  return fmt::format(
      "IF({0} IS NULL, NULL, ARRAY(SELECT {1} FROM UNNEST({0}) AS item WITH OFFSET AS place ORDER BY place))",
      sql, ConvertedSql("item", type.element()));
}

Type TypeFor(FeatureRole role) {
  switch (role) {
    case FeatureRole::kNumber:
      return TypeKind::kFloat64;
    case FeatureRole::kVector:
      return Type::Array(TypeKind::kFloat64);
    case FeatureRole::kCategory:
      return TypeKind::kString;
    case FeatureRole::kCategories:
      return Type::Array(TypeKind::kString);
    default:
      return Type::Array(Type::Struct({{"", TypeKind::kString}, {"", TypeKind::kFloat64}}));
  }
}

void CheckFeatures(const std::vector<StructField>& columns) {
  for (const auto& [name, type] : columns) {
    if (type.is(TypeKind::kGeography)) {
      // Refuses: a feature of type `GEOGRAPHY`
      throw Unsupported(fmt::format("A feature of type GEOGRAPHY, such as {},", name));
    }
    if (CanBeFeature(type)) continue;
    throw QueryError(fmt::format(
        "Column {} has type {}, which cannot be a feature.{}", name, type.ToString(),
        type.is(TypeKind::kStruct) ? " The fields of a STRUCT must have names, and cannot be STRUCTs." : ""));
  }
}

ExpandedFeatures::ExpandedFeatures(const std::vector<StructField>& columns, bool splits_timestamps) {
  for (size_t i = 0; i < columns.size(); ++i)
    Expand(columns[i], sql::ModelCall::Feature(i), splits_timestamps, *this);
}

void ExpandedFeatures::AddLabel(const StructField& label, size_t index, bool is_class) {
  features.push_back({label.name, is_class ? FeatureRole::kCategory : FeatureRole::kNumber});
  sql.push_back(
      fmt::format("CAST({} AS {})", sql::ModelCall::Feature(index), is_class ? "STRING" : "FLOAT64"));
}

}  // namespace nq::warehouse
