#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/cells/cell_parser.h"
#include "formats/format.h"

namespace nq::formats {

// Why a JSON row does not fit. Loads and insertAll word these differently.
struct JsonFault {
  enum class Kind {
    kSyntax,
    kUnknownField,
    kRepeatedKey,
    kMissingRequired,
    kNullRequired,
    kNullElement,
    kNotArray,
    kUnexpectedArray,
    kNotRecord,
    kUnexpectedRecord,
    kBadValue,
  };

  Kind kind;
  std::string path;              // "address.city"
  const Field* field = nullptr;  // null for kSyntax and kUnknownField
  std::string text;              // the value, or what is wrong with the syntax
  bool is_string = false;        // whether the value was a JSON string
};

// A JSON column takes a file's value as it stands, while insertAll sends it as text in a string.
enum class JsonColumns { kEmbedded, kInStrings };

// Decodes JSON objects into the rows of batches. Thread-safe.
class JsonRowDecoder {
 public:
  // The schema and the parser must outlive the decoder.
  JsonRowDecoder(const Schema& schema, const CellParser& parser, bool ignore_unknown,
                 JsonColumns json_columns);
  ~JsonRowDecoder();

  // Fills one batch, on one thread.
  class Writer {
   public:
    Writer(const JsonRowDecoder& decoder, engine::Batch& batch);
    ~Writer();

    // Adds a row to the batch, or says why not. TextBlock::kPadding bytes after the text must be readable.
    std::optional<JsonFault> Add(std::string_view object);
    // Sets the batch's size, and returns the cells that were left out and have a default.
    std::vector<Block::Cell> Finish();

   private:
    class Rows;
    std::unique_ptr<Rows> rows_;
  };

 private:
  struct Plan;
  std::unique_ptr<const Plan> plan_;
};

}  // namespace nq::formats
