#pragma once

#include <string>
#include <vector>

#include "model/json_codec.h"
#include "model/names.h"

namespace nq {

struct ForeignKey {
  struct Pair {
    std::string own;
    std::string referenced;
  };

  std::vector<std::string> OwnColumns() const;
  std::vector<std::string> ReferencedColumns() const;

  std::string name;
  TableName parent;
  std::vector<Pair> columns;
};

// A table's keys. As in BigQuery, its rows are not held to them.
struct Constraints {
  bool IsPrimaryKey(const std::vector<std::string>& columns) const;
  const ForeignKey* Find(const std::string& name) const;
  // Gives a key with no name the first free one of fk$1, fk$2, ... Throws Invalid if its name is taken.
  void Add(ForeignKey key);

  std::vector<std::string> primary_key;
  std::vector<ForeignKey> foreign_keys;
};

// The API's TableConstraints.
void Transcode(JsonCodec& codec, Constraints& constraints);
void Transcode(JsonCodec& codec, ForeignKey& key);
void Transcode(JsonCodec& codec, ForeignKey::Pair& pair);

}  // namespace nq
