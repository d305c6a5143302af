#pragma once

#include <map>
#include <string>

#include "formats/avro/avro_types.h"

namespace nq::formats {

// The defaults in the schema that a load reads all of its files by. A file that lacks such a field takes the
// default, as Avro's rules for resolving schemas say.
class AvroDefaults {
 public:
  AvroDefaults() = default;
  explicit AvroDefaults(const AvroType& record) { Collect(record, ""); }

  struct Default {
    // The value in Avro's binary encoding. Throws Invalid if it is not of its type, or is too large.
    std::string Encoded(const std::string& path) const;

    AvroType type;
    std::string json;
  };
  // Null if the field at the path, as in "order.lines.price", has no default but null.
  const Default* Find(const std::string& path) const;

 private:
  void Collect(const AvroType& type, const std::string& path);

  std::map<std::string, Default> by_path_;  // in lower case
};

}  // namespace nq::formats
