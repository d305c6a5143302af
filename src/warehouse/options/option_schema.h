#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"

// The OPTIONS of every statement. Each stands for a member of one of the API's resources, so that a
// resource's one codec reads and checks what SQL and REST set.
namespace nq::warehouse {

// How an option's value is written in SQL and kept in the API.
enum class OptionForm {
  kText,
  kFlag,
  kCount,
  kNumber,
  kTexts,
  kTextOrTexts,
  kPairs,
  kWeights,  // pairs of a text and a number
  kInstantMs,
  kDaysMs,
  kMinutesMs,
  kDuration,
  kRefused,  // BigQuery has it, and we do not
};

struct OptionSpec {
  std::string_view name;  // in lower case
  OptionForm form;
  std::string_view member = {};  // a JSON pointer; if empty, the member has the option's own name
};

using OptionSchema = std::vector<OptionSpec>;

// Null if there is none. Names match in any case.
const OptionSpec* FindOption(const OptionSchema& schema, std::string_view name);

// EXPORT DATA has words of its own for mistakes, and converts no value.
enum class OptionDialect { kDdl, kExport };

// The resource with the options set, or removed where the value is NULL. Throws for an option that is
// unknown, repeated or of the wrong type.
Json ApplyOptions(const OptionSchema& schema, const std::vector<sql::ast::Option>& options,
                  const sql::Environment& environment, Json resource,
                  OptionDialect dialect = OptionDialect::kDdl);

// `hint`, if any, is a sentence that follows BigQuery's message.
Error BadExportOption(std::string_view name, std::string_view value, std::string_view hint = "");

struct SpelledOption {
  std::string name;
  std::string type;
  std::string value;  // as GoogleSQL
};

// The other way: the options that the resource holds.
std::vector<SpelledOption> SpellOptions(const OptionSchema& schema, const Json& resource);

// A GoogleSQL literal, in double quotes.
std::string QuoteString(const std::string& text);

}  // namespace nq::warehouse
