#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stores/object.h"
#include "types/value.h"

// The files of a Datastore or Firestore export. A fault in them throws Invalid.
namespace nq::formats {

// The names of the files beside an `.export_metadata` file that hold its entities.
std::vector<std::string> DatastoreOutputNames(const stores::ObjectReader& metadata);

// Reads the records of such a file, which is a LevelDB log.
class LogReader {
 public:
  explicit LogReader(std::shared_ptr<stores::ObjectReader> file) : file_(std::move(file)) {}
  std::optional<std::string> Next();

 private:
  std::shared_ptr<stores::ObjectReader> file_;
  int64_t next_block_ = 0;
  std::string block_;
  size_t position_ = 0;
};

// One value of a property. An array is several of them under one name.
struct Property {
  std::string name;
  bool multiple = false;
  std::string_view type;          // Datastore's name for it: "integer", "entity"; empty for null
  Value scalar;                   // unless it has members
  std::vector<Property> members;  // of an entity, key, point or user
};

// The properties of an App Engine EntityProto, and its key as `__key__`.
std::vector<Property> ParseEntity(std::string_view record);

}  // namespace nq::formats
