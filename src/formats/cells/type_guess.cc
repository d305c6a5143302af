#include "formats/cells/type_guess.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/error.h"
#include "base/notices.h"
#include "base/text.h"
#include "formats/bytes/text_stream.h"
#include "types/text_form.h"

namespace nq::formats {
namespace {

// Codes such as "007", and whole numbers too long for an INT64, do not survive as numbers.
bool LosesDigits(std::string_view text, TypeKind kind) {
  if (text.size() < 2 || !std::all_of(text.begin(), text.end(), absl::ascii_isdigit)) return false;
  return text[0] == '0' || kind == TypeKind::kFloat64;
}

}  // namespace

TypeKind GuessKind(std::string_view text, const CellParser& parser) {
  constexpr TypeKind kCivilKinds[] = {TypeKind::kDate, TypeKind::kTime, TypeKind::kDatetime,
                                      TypeKind::kTimestamp};
  for (const TypeKind kind : kCivilKinds) {
    if (parser.has_format(kind) && parser.Civil(kind, text)) return kind;
  }
  if (CellParser::Int64(text)) return TypeKind::kInt64;
  if (ParseFloat64(text) && text.find_first_of("xX") == std::string_view::npos) return TypeKind::kFloat64;
  if (CellParser::Bool(text)) return TypeKind::kBool;
  for (const TypeKind kind : kCivilKinds) {
    const bool lacks_time = kind == TypeKind::kTimestamp && text.find(':') == std::string_view::npos;
    if (kind != TypeKind::kDatetime && !lacks_time && parser.Civil(kind, text)) return kind;
  }
  return TypeKind::kString;
}

void TypeGuess::See(TypeKind kind) {
  if (!kind_ || kind_ == kind) {
    kind_ = kind;
  } else {
    kind_ = Type(kind).is_number() && Type(*kind_).is_number() ? TypeKind::kFloat64 : TypeKind::kString;
  }
}

void TypeGuess::SeeText(std::string_view text, const CellParser& parser) {
  if (has_plain_text_) return;
  const TypeKind kind = GuessKind(text, parser);
  See(kind);
  if (kind != TypeKind::kString) {
    has_typed_values_ = true;
    if (LosesDigits(text, kind)) lossy_number_ = Excerpt(text);
  } else if (LooksLikeNull(text)) {
    null_word_ = text;
  } else if (LooksLikeFormattedDate(text)) {
    formatted_date_ = Excerpt(text);
  } else if (LooksLikeFormattedNumber(text)) {
    formatted_number_ = Excerpt(text);
  } else {
    has_plain_text_ = true;
  }
}

void TypeGuess::Report(const std::string& column) const {
  if (has_plain_text_) return;
  const auto notice = [&](const std::string& example, std::string_view advice) {
    Notify(fmt::format("Column '{}' holds '{}' and is detected as {}, as in BigQuery. {}", column, example,
                       KindName(kind()), advice));
  };
  if (!formatted_date_.empty()) {
    notice(formatted_date_, "To read it as a date, set dateFormat or timestampFormat.");
  } else if (!formatted_number_.empty()) {
    notice(formatted_number_, "Only plain digits with a decimal point are numbers; convert it in SQL.");
  } else if (!null_word_.empty() && has_typed_values_) {
    notice(null_word_, "If that stands for NULL in a CSV file, set nullMarker.");
  } else if (!lossy_number_.empty() && kind() != TypeKind::kString) {
    notice(lossy_number_, "To keep every digit, give a schema that makes it a STRING.");
  }
}

std::string MapColumnName(std::string_view name, CharacterMap map) {
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString mapped;
  for (int32_t i = 0; i < characters.length(); i = characters.moveIndex32(i, 1)) {
    const UChar32 character = characters.char32At(i);
    const bool allowed = map == CharacterMap::kV1
                             ? character < 0x80 && absl::ascii_isalnum(static_cast<unsigned char>(character))
                             : IsColumnNameCharacter(character);
    if (!allowed && map == CharacterMap::kStrict) {
      throw Invalid(
          fmt::format("Field name '{}' is not supported by the current character map. Please change your "
                      "field name or set "
                      "columnNameCharacterMap to V2 to let the system modify the field names.",
                      Excerpt(name)));
    }
    mapped.append(allowed ? character : UChar32{'_'});
  }
  std::string text;
  mapped.toUTF8String(text);
  if (map == CharacterMap::kV1 && !text.empty() && absl::ascii_isdigit(text[0])) text.insert(0, "_");
  return text;
}

}  // namespace nq::formats
