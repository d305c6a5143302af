#include "warehouse/options/option_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "types/civil.h"
#include "types/text_form.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::warehouse {
namespace {

namespace ast = sql::ast;
using enum OptionForm;

double MillisPerUnit(OptionForm form) { return form == kDaysMs ? 86'400'000 : 60'000; }

Type TypeOf(OptionForm form) {
  switch (form) {
    case kFlag:
      return TypeKind::kBool;
    case kCount:
      return TypeKind::kInt64;
    case kTexts:
    case kTextOrTexts:
      return Type::Array(TypeKind::kString);
    case kPairs:
      return Type::Array(Type::Struct({{"", TypeKind::kString}, {"", TypeKind::kString}}));
    case kWeights:
      return Type::Array(Type::Struct({{"", TypeKind::kString}, {"", TypeKind::kFloat64}}));
    case kInstantMs:
      return TypeKind::kTimestamp;
    case kNumber:
    case kDaysMs:
    case kMinutesMs:
      return TypeKind::kFloat64;
    case kDuration:
      return TypeKind::kInterval;
    default:
      return TypeKind::kString;
  }
}

const std::string& NotNull(const Value& text, const ast::Option& option) {
  if (text.is_null())
    throw QueryError("Option " + option.name.text + " cannot hold NULL", option.value->position);
  return text.string();
}

Json MemberValue(const Value& value, const ast::Option& option, OptionForm form) {
  if (value.is_null()) return nullptr;
  Json json;
  switch (form) {
    case kFlag:
      return value.boolean();
    case kCount:
      return value.int64();
    case kNumber:
      if (std::isfinite(value.float64())) return value.float64();
      throw QueryError("Option " + option.name.text + " is out of range", option.value->position);
    case kTexts:
    case kTextOrTexts:
      for (const Value& item : value.items()) json.push_back(NotNull(item, option));
      return json;
    case kPairs:
    case kWeights:
      for (const Value& pair : value.items()) {
        if (pair.is_null()) NotNull(pair, option);
        const Value& item = pair.items()[1];
        json[NotNull(pair.items()[0], option)] =
            form == kWeights && !item.is_null() ? Json(item.float64()) : Json(NotNull(item, option));
      }
      return json;
    case kInstantMs:
      return std::to_string(FloorDiv(value.int64(), 1000));
    case kDaysMs:
    case kMinutesMs: {
      const double millis = value.float64() * MillisPerUnit(form);
      if (!(millis > 0 && millis < 1e15)) {
        throw QueryError("Option " + option.name.text + " is out of range", option.value->position);
      }
      return std::to_string(std::llround(millis));
    }
    default:
      return ToText(value);
  }
}

Value Evaluate(const ast::Option& option, const OptionSpec& spec, const sql::Environment& environment,
               OptionDialect dialect) {
  const Type type = TypeOf(spec.form);
  if (spec.form == kTextOrTexts && option.value->kind == ast::ExprKind::kString)
    return {type, std::vector{Value::String(option.value->text)}};
  if (dialect == OptionDialect::kDdl) return sql::EvaluateConstant(*option.value, environment, type);
  Value value = sql::EvaluateConstant(*option.value, environment);
  if (value.is_null() || value.type().Equivalent(type)) return value;
  const bool is_nested = value.type().is(TypeKind::kArray) || value.type().is(TypeKind::kStruct);
  throw BadExportOption(spec.name, is_nested ? value.type().ToString() : ToText(value),
                        fmt::format("It has type {}, not {}.", value.type().ToString(), type.ToString()));
}

const OptionSpec& SpecOf(const OptionSchema& schema, const ast::Name& name, OptionDialect dialect) {
  const OptionSpec* spec = FindOption(schema, name.text);
  if (spec == nullptr) {
    throw QueryError(dialect == OptionDialect::kExport
                         ? fmt::format("Unknown option '{}' in EXPORT DATA OPTIONS", name.text)
                         : "Unknown option: " + name.text,
                     name.position);
  }
  if (spec->form == kRefused) throw Unsupported("The option " + name.text, name.position);
  return *spec;
}

Json::json_pointer PointerOf(const OptionSpec& spec) {
  return Json::json_pointer(spec.member.empty() ? "/" + std::string(spec.name) : std::string(spec.member));
}

std::string SpellValue(const Json& owner, const std::string& member, OptionForm form) {
  std::vector<std::string> items;
  switch (form) {
    case kFlag:
      return *FindBool(owner, member) ? "true" : "false";
    case kCount:
      return std::to_string(*FindInt(owner, member));
    case kTexts:
    case kTextOrTexts:
      for (const std::string& item : StringList(owner, member)) items.push_back(QuoteString(item));
      return "[" + Join(items, ", ") + "]";
    case kPairs: {
      const Json& pairs = RequireObject(owner, member);
      for (const auto& pair : pairs.items()) {
        items.push_back(fmt::format("STRUCT({}, {})", QuoteString(pair.key()),
                                    QuoteString(FindString(pairs, pair.key()).value_or(""))));
      }
      return "[" + Join(items, ", ") + "]";
    }
    case kInstantMs: {
      const int64_t millis = std::clamp<int64_t>(*FindInt(owner, member), 0, kMaxDate * kMicrosPerDay / 1000);
      return fmt::format("TIMESTAMP \"{}.{:03}Z\"",
                         Spell(WriteDatetime, millis / 1000 * kMicrosPerSecond, 'T'), millis % 1000);
    }
    case kDaysMs:
    case kMinutesMs: {
      const std::string number =
          Spell(WriteFloat64, static_cast<double>(*FindInt(owner, member)) / MillisPerUnit(form));
      return number.find_first_of(".e") == std::string::npos ? number + ".0" : number;
    }
    case kDuration:
      return "INTERVAL " + QuoteString(RequireString(owner, member)) + " YEAR TO SECOND";
    default:
      if (owner[member].is_object()) return QuoteString(Dump(owner[member]));
      return QuoteString(FindString(owner, member).value_or(""));
  }
}

}  // namespace

const OptionSpec* FindOption(const OptionSchema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema, AsciiLower(name), &OptionSpec::name);
  return found == schema.end() ? nullptr : &*found;
}

Json ApplyOptions(const OptionSchema& schema, const std::vector<ast::Option>& options,
                  const sql::Environment& environment, Json resource, OptionDialect dialect) {
  std::set<std::string_view> seen;
  for (const ast::Option& option : options) {
    const OptionSpec& spec = SpecOf(schema, option.name, dialect);
    const bool repeats = !seen.insert(spec.name).second;
    if (repeats && spec.form != OptionForm::kTextOrTexts)
      throw QueryError(fmt::format("Duplicate option specified for '{}'", spec.name), option.name.position);
    const Json::json_pointer member = PointerOf(spec);
    if (Json value = MemberValue(Evaluate(option, spec, environment, dialect), option, spec.form);
        !value.is_null()) {
      if (repeats && resource.contains(member))
        value.insert(value.begin(), resource[member].begin(), resource[member].end());
      resource[member] = std::move(value);
    } else if (resource.contains(member)) {
      resource[member.parent_pointer()].erase(member.back());
    }
  }
  return resource;
}

Error BadExportOption(std::string_view name, std::string_view value, std::string_view hint) {
  return {Reason::kInvalidQuery,
          fmt::format("'{}' is not a valid value; failed to set '{}' in EXPORT DATA OPTIONS{}{}", value, name,
                      hint.empty() ? "" : ". ", hint),
          "query"};
}

std::vector<SpelledOption> SpellOptions(const OptionSchema& schema, const Json& resource) {
  std::vector<SpelledOption> options;
  for (const OptionSpec& spec : schema) {
    const Json::json_pointer member = PointerOf(spec);
    if (spec.form == kRefused || !resource.contains(member) || resource[member].empty()) continue;
    options.push_back({std::string(spec.name), TypeOf(spec.form).ToString(),
                       SpellValue(resource[member.parent_pointer()], member.back(), spec.form)});
  }
  return options;
}

// JSON's escapes are all valid in GoogleSQL.
std::string QuoteString(const std::string& text) { return Dump(text); }

}  // namespace nq::warehouse
