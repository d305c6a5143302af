#include "model/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "types/type.h"

namespace nq {
namespace {

constexpr std::string_view kRequiresFilter = "requirePartitionFilter";

void TranscodeByTime(JsonCodec& codec, Partitioning& by) {
  codec.Member("type", by.unit);
  codec.Member("field", by.field);
  codec.Member("expirationMs", by.expiration_ms);
}

void TranscodeByRange(JsonCodec& codec, Partitioning& by) {
  if (codec.reading()) by = {.unit = PartitionUnit::kIntegers, .field = ""};
  codec.Required("field", *by.field);
  codec.Nested("range", [&](JsonCodec& range) {
    range.Required("start", by.start);
    range.Required("end", by.end);
    range.Required("interval", by.interval);
  });
}

const Field& PartitionField(const Schema& schema, const std::string& name) {
  const auto index = FindField(schema, name);
  if (!index) throw Invalid("The field specified for partitioning cannot be found in the schema.");
  if (schema[*index].mode == Mode::kRepeated)
    throw Invalid("The field specified for partitioning cannot be repeated.");
  return schema[*index];
}

void ValidateByTime(const Partitioning& by, const Schema& schema) {
  if (!by.field) return;
  const TypeKind kind = PartitionField(schema, *by.field).kind;
  if (kind != TypeKind::kTimestamp && kind != TypeKind::kDate && kind != TypeKind::kDatetime) {
    throw Invalid(
        fmt::format("The field specified for time partitioning can only be of type TIMESTAMP, DATE or "
                    "DATETIME. The type found is: {}.",
                    RestTypeName(kind)));
  }
  if (kind == TypeKind::kDate && by.unit == PartitionUnit::kHour)
    throw Invalid("Hourly partitioning is not supported on a DATE field.");
}

void ValidateByRange(const Partitioning& by, const Schema& schema) {
  if (PartitionField(schema, *by.field).kind != TypeKind::kInt64)
    throw Invalid("The field specified for range partitioning can only be of type INTEGER.");
  if (by.start >= by.end || by.interval <= 0)
    throw Invalid("Range partitioning needs a start, a greater end and a positive interval.");
  if (by.start < 0 && by.end > INT64_MAX + by.start)
    throw Invalid("The range of a partitioning is too wide for an INT64.");
}

void ValidateClustering(const std::vector<std::string>& names, const Schema& schema) {
  if (names.size() > limits::kClusteringColumns) {
    throw Invalid(fmt::format("Too many clustering fields: {}, only {} allowed.", names.size(),
                              limits::kClusteringColumns));
  }
  for (const std::string& name : names) {
    const auto index = FindField(schema, name);
    if (!index)
      throw Invalid("The field specified for clustering cannot be found in the schema. Invalid field: " +
                    name);
    const Type type = schema[*index].type();
    for (const TypeKind kind : {TypeKind::kFloat64, TypeKind::kBytes, TypeKind::kTime, TypeKind::kInterval,
                                TypeKind::kJson, TypeKind::kArray, TypeKind::kStruct}) {
      if (type.is(kind))
        throw Invalid(fmt::format("Field {} has type {}, which is not supported for clustering.", name,
                                  KindName(kind)));
    }
  }
}

}  // namespace

std::vector<std::string_view> NamesOf(PartitionUnit /*unit*/) { return {"HOUR", "DAY", "MONTH", "YEAR"}; }

std::string_view UnitName(PartitionUnit unit) { return NamesOf(unit).at(static_cast<size_t>(unit)); }

std::string Layout::DescribePartitioning() const {
  if (!partitioning) return "none";
  const Partitioning& by = *partitioning;
  if (!by.by_time())
    return fmt::format("range(field:{},start:{},end:{},interval:{})", *by.field, by.start, by.end,
                       by.interval);
  return fmt::format("interval(type:{}{})", AsciiLower(UnitName(by.unit)),
                     by.field ? ",field:" + *by.field : "");
}

std::string Layout::Describe() const {
  if (clustering.empty()) return DescribePartitioning();
  return fmt::format("{}clustering({})", partitioning ? DescribePartitioning() + " " : "",
                     Join(clustering, ","));
}

bool Layout::PartitionsLike(const Layout& other) const {
  const auto identity = [](const Partitioning& by) {
    return std::tuple(by.unit, AsciiLower(by.field.value_or("")), by.start, by.end, by.interval);
  };
  if (!partitioning || !other.partitioning) return partitioning.has_value() == other.partitioning.has_value();
  return identity(*partitioning) == identity(*other.partitioning);
}

bool Layout::ClustersLike(const Layout& other) const {
  return std::ranges::equal(clustering, other.clustering, EqualsIgnoreCase);
}

void Transcode(JsonCodec& codec, Layout& layout) {
  std::optional<Partitioning>& by = layout.partitioning;
  for (const bool by_time : {true, false}) {
    const char* key = by_time ? "timePartitioning" : "rangePartitioning";
    const bool is_given =
        codec.reading() ? FindObject(codec.in(), key) != nullptr : by && by->by_time() == by_time;
    if (!is_given) continue;
    if (codec.reading() && by)
      throw Invalid("A table cannot have both time partitioning and range partitioning.");
    if (codec.reading()) by.emplace();
    codec.Nested(key, [&](JsonCodec& spec) {
      by_time ? TranscodeByTime(spec, *by) : TranscodeByRange(spec, *by);
      if (by_time) spec.Member(kRequiresFilter, layout.requires_filter);
    });
  }
  codec.Nested("clustering", [&](JsonCodec& clustering) { clustering.Member("fields", layout.clustering); });
  codec.Member(kRequiresFilter, layout.requires_filter);
}

std::optional<bool> RequiresFilterAfter(const Layout& before, const Json& changed) {
  const std::optional<bool> outer = FindBool(changed, kRequiresFilter);
  const std::optional<bool> inner = FindBool(ObjectOrEmpty(changed, "timePartitioning"), kRequiresFilter);
  return inner && outer == before.requires_filter ? inner : outer;
}

void Validate(const Layout& layout, const Schema& schema) {
  if (const auto& by = layout.partitioning)
    by->by_time() ? ValidateByTime(*by, schema) : ValidateByRange(*by, schema);
  ValidateClustering(layout.clustering, schema);
}

}  // namespace nq
