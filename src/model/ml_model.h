#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json_bag.h"
#include "model/json_codec.h"
#include "model/names.h"
#include "model/notes.h"

namespace nq {

// What users may change on a model once it is made.
struct ModelOptions {
  Notes notes;
  std::optional<int64_t> expires_ms;
  JsonBag echo;
};

// A model of BigQuery ML. Models and tables share their names.
struct MlModel {
  TableName name;
  std::string type;  // model_type as SQL has it, in capitals, or REMOTE
  std::string location;
  int64_t created_ms = 0;
  int64_t modified_ms = 0;
  ModelOptions options;
  JsonBag shown;  // the members of the API's Model that its kind sets, such as modelType and featureColumns
  JsonBag state;  // all else that its kind keeps
};

// The members of the API's Model that users set.
void Transcode(JsonCodec& codec, ModelOptions& options);
// As the catalog keeps one.
void Transcode(JsonCodec& codec, MlModel& model);

Error ModelNotFound(const TableName& name);
Error ModelExists(const TableName& name);

// A model that is only checked is never trained, and the columns of some results depend on its training.
Error ModelNotTrained(const TableName& name);
bool IsForWantOfTraining(const Error& error);

}  // namespace nq
