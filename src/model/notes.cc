#include "model/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "types/type.h"

namespace nq {
namespace {

bool IsLabelText(const std::string& text) {
  // Google's limit: characters in a label's key or value
  constexpr size_t kLabelCharacters = 63;
  const auto allowed = [](unsigned char c) {
    return std::islower(c) != 0 || std::isdigit(c) != 0 || c == '_' || c == '-' || c >= 0x80;
  };
  return Utf8Length(text) <= kLabelCharacters && std::all_of(text.begin(), text.end(), allowed);
}

struct Labelled {
  friend void Transcode(JsonCodec& codec, Labelled& owner) { codec.Member("labels", owner.labels); }

  Labels labels;
};

}  // namespace

void ColumnDefaults::ApplyTo(Field& field) const {
  if (field.kind == TypeKind::kString && field.collation.empty()) field.collation = collation.value_or("");
  if ((field.kind == TypeKind::kNumeric || field.kind == TypeKind::kBigNumeric) &&
      field.rounding_mode.empty())
    field.rounding_mode = rounding_mode.value_or("");
  for (Field& part : field.fields) ApplyTo(part);
}

void Transcode(JsonCodec& codec, Notes& notes) {
  codec.Member("friendlyName", notes.friendly_name);
  codec.Member("description", notes.description);
  codec.Member("labels", notes.labels);
}

void Transcode(JsonCodec& codec, ColumnDefaults& defaults) {
  codec.Member("defaultCollation", defaults.collation);
  codec.Member("defaultRoundingMode", defaults.rounding_mode);
  if (codec.reading() && defaults.rounding_mode) ValidateRoundingMode(*defaults.rounding_mode);
}

void Validate(const Notes& notes) {
  ValidateLabels(notes.labels);
  if (Utf8Length(notes.description.value_or("")) > limits::kDescriptionCharacters) {
    throw Invalid(fmt::format("The description is too long. The maximum length is {} characters.",
                              limits::kDescriptionCharacters));
  }
}

void Validate(const ColumnDefaults& defaults) {
  if (const std::string collation = defaults.collation.value_or("");
      !collation.empty() && collation != "und:ci") {
    throw Invalid(fmt::format("Collation '{}' is not supported. Use 'und:ci' or ''.", collation));
  }
}

void ValidateLabels(const Labels& labels) {
  if (labels.size() > limits::kLabels)
    throw Invalid(fmt::format("Too many labels: at most {} are allowed.", limits::kLabels));
  for (const auto& [key, value] : labels) {
    if (key.empty() || !IsLabelText(key) ||
        std::string_view("0123456789_-").find(key[0]) != std::string_view::npos) {
      throw Invalid(
          fmt::format("Label key \"{}\" has invalid characters. A key has 1 to 63 lower-case letters, "
                      "digits, underscores and dashes, and starts with a letter.",
                      key));
    }
    if (!IsLabelText(value)) {
      throw Invalid(
          fmt::format("Label value \"{}\" has invalid characters. A value has at most 63 lower-case letters, "
                      "digits, underscores and dashes.",
                      value));
    }
  }
}

void ValidateRoundingMode(const std::string& mode) {
  if (mode == "ROUND_HALF_EVEN" || mode == "ROUND_HALF_AWAY_FROM_ZERO" || mode == "ROUNDING_MODE_UNSPECIFIED")
    return;
  throw Invalid("Invalid rounding mode: " + mode);
}

Labels LabelsOf(const Json& owner) { return JsonCodec::Read<Labelled>(owner).labels; }

}  // namespace nq
