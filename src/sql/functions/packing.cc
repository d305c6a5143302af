#include "sql/functions/packing.h"

#include <cstring>
#include <map>

#include "sql/functions/declare.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

std::vector<std::optional<std::string_view>> UnpackItems(std::string_view packed) {
  std::vector<std::optional<std::string_view>> items;
  for (int32_t size = 0; !packed.empty();) {
    std::memcpy(&size, packed.data(), sizeof size);
    packed.remove_prefix(sizeof size);
    items.push_back(size < 0 ? std::nullopt : std::optional(packed.substr(0, size)));
    if (size > 0) packed.remove_prefix(size);
  }
  return items;
}

const Kernel kUnpackItems("unpack_items", {kBytes}, Type::Array(kBytes), EachRow(UnpackItems));

const std::map<TypeKind, Kernel> kUnpackScalar = [] {
  std::map<TypeKind, Kernel> kernels;
  for (const TypeKind kind : {kInt64, kFloat64, kNumeric, kBigNumeric, kBool, kString, kBytes, kDate, kTime,
                              kDatetime, kTimestamp, kJson}) {
    kernels.emplace(
        kind, Kernel("unpack_" + std::string(KindName(kind)), {kBytes}, kind, [kind](Rows& run) {
          for (const engine::VectorReader& packed = run.arguments[0]; run.row < run.rows; ++run.row) {
            run.result.SetValue(run.row, packed.IsNull(run.row)
                                             ? Value::Null(kind)
                                             : FromText(kind, packed.Get<std::string_view>(run.row)));
          }
        }));
  }
  return kernels;
}();

}  // namespace

void PackItem(const std::optional<std::string>& item, std::string& out) {
  const int32_t size = item ? static_cast<int32_t>(item->size()) : -1;
  out.append(reinterpret_cast<const char*>(&size), sizeof size);
  if (item) out += *item;
}

std::optional<std::string> PackValue(const Value& value) {
  if (value.is_null()) return std::nullopt;
  if (!value.type().is(kArray) && !value.type().is(kStruct)) return ToText(value);
  std::string packed;
  for (const Value& item : value.items()) PackItem(PackValue(item), packed);
  return packed;
}

std::string UnpackSql(const std::string& packed, const Type& type) {
  if (!type.is(kArray) && !type.is(kStruct)) return kUnpackScalar.at(type.kind())({packed});
  const Argument items{kUnpackItems({packed}), Type::Array(kBytes)};
  if (type.is(kArray))
    return Transform(items, [&type](const Argument& item) { return UnpackSql(item.sql, type.element()); });
  return Let({items}, [&type](const std::vector<Argument>& bound) {
    std::vector<std::string> fields;
    for (const StructField& field : type.fields()) {
      fields.push_back(
          UnpackSql(Apply("list_extract", {bound[0].sql, std::to_string(fields.size() + 1)}), field.type));
    }
    return Substitute("(CASE WHEN $1 IS NOT NULL THEN $2 END)", {bound[0].sql, StructSql(fields)});
  });
}

}  // namespace nq::sql
