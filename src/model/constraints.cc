#include "model/constraints.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/json_codec.h"

namespace nq {
namespace {

std::vector<std::string> Side(const ForeignKey& key, std::string ForeignKey::Pair::* side) {
  std::vector<std::string> names;
  names.reserve(key.columns.size());
  for (const ForeignKey::Pair& pair : key.columns) names.push_back(pair.*side);
  return names;
}

}  // namespace

std::vector<std::string> ForeignKey::OwnColumns() const { return Side(*this, &Pair::own); }

std::vector<std::string> ForeignKey::ReferencedColumns() const { return Side(*this, &Pair::referenced); }

bool Constraints::IsPrimaryKey(const std::vector<std::string>& columns) const {
  return !columns.empty() && std::ranges::is_permutation(columns, primary_key, EqualsIgnoreCase);
}

const ForeignKey* Constraints::Find(const std::string& name) const {
  const auto found = std::ranges::find(foreign_keys, name, &ForeignKey::name);
  return name.empty() || found == foreign_keys.end() ? nullptr : &*found;
}

void Constraints::Add(ForeignKey key) {
  if (Find(key.name) != nullptr) throw Invalid("Constraint " + key.name + " already exists");
  for (int number = 1; key.name.empty() || Find(key.name) != nullptr; ++number)
    key.name = fmt::format("fk${}", number);
  foreign_keys.push_back(std::move(key));
}

void Transcode(JsonCodec& codec, Constraints& constraints) {
  codec.Nested("primaryKey", [&](JsonCodec& key) { key.Member("columns", constraints.primary_key); });
  codec.Member("foreignKeys", constraints.foreign_keys);
}

void Transcode(JsonCodec& codec, ForeignKey& key) {
  codec.Member("name", key.name);
  codec.Required("referencedTable", key.parent);
  codec.Member("columnReferences", key.columns);
}

void Transcode(JsonCodec& codec, ForeignKey::Pair& pair) {
  codec.Required("referencingColumn", pair.own);
  codec.Required("referencedColumn", pair.referenced);
}

}  // namespace nq
