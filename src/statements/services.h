#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace nq::engine {
class Database;
}
namespace nq::catalog {
class Catalog;
}
namespace nq::stores {
class ObjectStore;
}

namespace nq::statements {

class Sessions;
std::shared_ptr<Sessions> NewSessions();

// The flags that change what statements do.
struct Settings {
  std::string project;  // for the shell and listings
  bool strict = false;
  int64_t export_shard_bytes = 0;
  std::string edition = "enterprise";  // or enterprise-plus, standard, on-demand
  std::string iam_policy;              // the text of the --iam file; empty allows everything
  std::map<std::string, std::string> database_addresses;  // an instance's name -> HOST:PORT
};

// What a server's statements share. Every part is thread-safe.
struct Services {
  Settings settings;
  engine::Database& database;
  catalog::Catalog& catalog;
  stores::ObjectStore& store;
  std::shared_ptr<Sessions> sessions = NewSessions();
};

}  // namespace nq::statements
