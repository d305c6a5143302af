#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/cells/cell_parser.h"

// What schema autodetection does alike for CSV, JSON and hive partitions.
namespace nq::formats {

// The narrowest type that reads the text.
TypeKind GuessKind(std::string_view text, const CellParser& parser);

// The narrowest type that reads all the values of a column.
class TypeGuess {
 public:
  void See(TypeKind kind);
  // As See(GuessKind(...)), and also keeps what Report needs.
  void SeeText(std::string_view text, const CellParser& parser);
  bool has_values() const { return kind_.has_value(); }
  TypeKind kind() const { return kind_.value_or(TypeKind::kString); }

  // Logs a notice if BigQuery's guess, which we follow, is likely not what the file's author meant.
  void Report(const std::string& column) const;

 private:
  std::optional<TypeKind> kind_;
  bool has_typed_values_ = false;
  bool has_plain_text_ = false;
  // One example of each.
  std::string null_word_;
  std::string formatted_number_;
  std::string formatted_date_;
  std::string lossy_number_;
};

// A name from a file as the name of a column. Throws Invalid if the map refuses it.
std::string MapColumnName(std::string_view name, CharacterMap map);

}  // namespace nq::formats
