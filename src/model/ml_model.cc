#include "model/ml_model.h"

#include <string_view>

#include "base/json_fields.h"

namespace nq {
namespace {

constexpr std::string_view kNotTrained = "There is no training run of the model ";

}  // namespace

void Transcode(JsonCodec& codec, ModelOptions& options) {
  codec.Echoed(options.echo, {"encryptionConfiguration"});
  Transcode(codec, options.notes);
  codec.Member("expirationTime", options.expires_ms);
}

void Transcode(JsonCodec& codec, MlModel& model) {
  codec.Required("name", model.name);
  codec.Required("type", model.type);
  codec.Required("location", model.location);
  codec.Required("created", model.created_ms);
  codec.Required("modified", model.modified_ms);
  codec.Member("options", model.options);
  codec.Member("shown", model.shown);
  codec.Member("state", model.state);
}

Error ModelNotFound(const TableName& name) {
  return {Reason::kNotFound, "Not found: Model " + name.ToString()};
}

Error ModelExists(const TableName& name) {
  return {Reason::kDuplicate, "Already Exists: Model " + name.ToString()};
}

Error ModelNotTrained(const TableName& name) {
  return QueryError(std::string(kNotTrained) + name.ToString());
}

bool IsForWantOfTraining(const Error& error) { return error.message.starts_with(kNotTrained); }

}  // namespace nq
