#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/shared_state.h"
#include "catalog/catalog.h"
#include "engine/database.h"
#include "model/iam_policy.h"
#include "model/routine.h"
#include "stores/object_store.h"

namespace nq::warehouse {

class AnswerSource;
class Compiler;

// The flags that change what statements do.
struct Settings {
  std::string project;  // for the shell and listings
  bool strict = false;
  int64_t export_shard_bytes = 0;
  std::string edition = "enterprise";                     // or enterprise-plus, standard, on-demand
  std::optional<IamPolicy> iam_policy;                    // from --iam; nothing allows everything
  std::map<std::string, std::string> database_addresses;  // an instance's name -> HOST:PORT
  std::map<std::string, std::string> remote_endpoints;    // the start of a URL -> what to put in its place
  std::shared_ptr<const AnswerSource> answers;            // for AI functions; may be null
};

// What all the operations of one server share. Every part is thread-safe.
struct Services {
  Settings settings;
  engine::Database& database;
  catalog::Catalog& catalog;
  stores::ObjectStore& store;
  // Throws if a procedure's body cannot run. That takes the interpreter of scripts, which is a layer above.
  void (*check_procedure)(Compiler& compiler, const Routine& procedure);
  SharedState state;  // of one part alone, such as the ids that insertAll has seen
};

}  // namespace nq::warehouse
