// SEARCH, CONTAINS_SUBSTR and the text analysis functions.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "sql/functions/boxed.h"
#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/search/search_query.h"
#include "sql/functions/text/unicode.h"
#include "types/text_form.h"

namespace nq::sql::search_family {
namespace {

using Text = std::string_view;
using Values = std::span<const Value>;

// The texts inside a value.
struct Texts {
  Texts(const Value& json_scope, bool of_all_types, const TimeZone& time_zone)
      : all_types(of_all_types), zone(time_zone) {
    const std::string scope = json_scope.is_null() ? "NULL" : AsciiUpper(json_scope.string());
    json_keys = scope == "JSON_KEYS" || scope == "JSON_KEYS_AND_VALUES";
    json_values = scope == "JSON_VALUES" || scope == "JSON_KEYS_AND_VALUES";
    if (!json_keys && !json_values) throw QueryError("Invalid json_scope: " + scope);
  }

  void AddJson(Text value) {
    const json::Kind kind = json::KindOf(value);
    if (kind >= json::Kind::kArray) {
      for (const json::Member& member : json::Members(value)) {
        if (json_keys && !member.key.empty()) found.push_back(json::Unquote(member.key));
        AddJson(member.value);
      }
    } else if (json_values && kind != json::Kind::kNull) {
      found.push_back(kind == json::Kind::kString ? json::Unquote(value) : std::string(value));
    }
  }

  void Add(const Value& value) {
    if (value.is_null()) {
      has_null = true;
    } else if (value.type().is(kArray) || value.type().is(kStruct)) {
      for (const Value& item : value.items()) Add(item);
    } else if (value.type().is(kJson)) {
      AddJson(value.string());
    } else if (all_types || value.type().is(kString)) {
      found.push_back(value.type().is(kBytes) ? ReplaceInvalidUtf8(value.string()) : ToText(value, zone));
    }
  }

  bool all_types;  // or only STRING and JSON
  TimeZone zone;
  bool json_keys;
  bool json_values;
  std::vector<std::string> found;
  bool has_null = false;
};

bool ContainsFolded(Text text, Text part) {
  return Normalize(text, "NFKC", /*fold_case=*/true).find(Normalize(part, "NFKC", /*fold_case=*/true)) !=
         std::string::npos;
}

Value ContainsSubstring(Values arguments, const TimeZone& zone) {
  Texts texts(arguments[2], /*of_all_types=*/true, zone);
  texts.Add(arguments[0]);
  if (arguments[1].is_null()) return Value::Null(kBool);
  const bool found = std::ranges::any_of(
      texts.found, [&](Text text) { return ContainsFolded(text, arguments[1].string()); });
  return !found && texts.has_null ? Value::Null(kBool) : Value::Bool(found);
}

decltype(Signature::check) RefuseNullQuery(std::string function) {
  return [function = std::move(function)](std::span<const Operand> operands, Position position) {
    if (operands[1].value && operands[1].value->is_null()) {
      throw QueryError("The second argument of " + function + " must not be NULL", position)
          .With(Error::Code::kNullArgument);
    }
  };
}

void CheckSearch(std::span<const Operand> operands, Position position) {
  const Operand& data = operands[0];
  if (!data.type.Contains(kString) && !data.type.Contains(kJson) &&
      data.form != Operand::Form::kUntypedNull) {
    throw QueryError("The first argument of SEARCH must hold STRING or JSON, but is " + data.type.ToString(),
                     data.position);
  }
  RefuseNullQuery("SEARCH")(operands, position);
}

// The keys of the caches hold their parts on separate lines. A line break in JSON options is only a space.
std::string AnalyzerKey(Text name, Text options) {
  std::string line(options);
  std::ranges::replace(line, '\n', ' ');
  return AsciiUpper(name.substr(0, name.find('\n'))) + '\n' + line + '\n';
}

TextAnalyzer MakeAnalyzer(Text key) {
  const std::vector<std::string> lines = Split(key, '\n');
  return {lines[0], lines[1]};
}

SearchQuery MakeQuery(Text key) {
  return {key.substr(key.find('\n', key.find('\n') + 1) + 1), MakeAnalyzer(key)};
}

Value Search(Values arguments, const TimeZone& zone) {
  if (std::ranges::any_of(arguments.subspan(1), &Value::is_null))
    throw QueryError("Only the first argument of SEARCH may be NULL");
  Texts texts(arguments[2], /*of_all_types=*/false, zone);
  texts.Add(arguments[0]);
  const std::string key = AnalyzerKey(arguments[3].string(), arguments[4].string()) + arguments[1].string();
  return Value::Bool(Cached<MakeQuery>(key).Matches(texts.found));
}

std::vector<std::string> Analyze(Text text, Text analyzer, Text options) {
  return Cached<MakeAnalyzer>(AnalyzerKey(analyzer, options)).Terms(text);
}

// By term, NULL first.
using Counts = std::map<std::optional<std::string>, int64_t>;

Counts Count(const Value& terms) {
  Counts counts;
  for (const Value& term : terms.items())
    ++counts[term.is_null() ? std::nullopt : std::optional(term.string())];
  return counts;
}

Type Table(const char* column, TypeKind kind) {
  return Type::Array(Type::Struct({{"term", kString}, {column, kind}}));
}

const Type kCountTable = Table("count", kInt64);
const Type kWeightTable = Table("tf_idf", kFloat64);

template <typename Number>
Value AsTable(const Type& table, const std::map<std::optional<std::string>, Number>& numbers) {
  std::vector<Value> rows;
  rows.reserve(numbers.size());
  for (const auto& [term, number] : numbers) {
    rows.emplace_back(table.element(), std::vector{term ? Value::String(*term) : Value::Null(kString),
                                                   Value(table.element().fields()[1].type, number)});
  }
  return {table, std::move(rows)};
}

Value BagOfWords(Values arguments, const TimeZone& /*zone*/) {
  return arguments[0].is_null() ? Value::Null(kCountTable) : AsTable(kCountTable, Count(arguments[0]));
}

// Of (terms, max_distinct_tokens, frequency_threshold, the distinct terms of every document, their number).
// Terms outside the dictionary count as NULL, at the dictionary's mean weight.
Value TfIdf(Values arguments, const TimeZone& /*zone*/) {
  if (std::ranges::any_of(arguments, &Value::is_null)) return Value::Null(kWeightTable);
  if (arguments[1].int64() < 0 || arguments[2].int64() < 0)
    throw QueryError("The limits of TF_IDF must not be negative");
  std::vector<std::pair<std::string, int64_t>> common;
  for (const auto& [term, documents] : Count(arguments[3])) {
    if (term && documents >= arguments[2].int64()) common.emplace_back(*term, documents);
  }
  std::ranges::stable_sort(common, std::greater(), [](const auto& entry) { return entry.second; });
  common.resize(std::min<size_t>(common.size(), arguments[1].int64()));

  std::map<std::optional<std::string>, double> rarity;
  for (const auto& [term, documents] : common) {
    rarity[term] =
        std::log(1 + static_cast<double>(arguments[4].int64()) / static_cast<double>(1 + documents));
    rarity[std::nullopt] += rarity[term] / static_cast<double>(common.size());
  }
  std::map<std::optional<std::string>, double> weights;
  for (const auto& [term, count] : Count(arguments[0])) {
    const auto known = rarity.contains(term) ? term : std::nullopt;
    weights[known] +=
        rarity[known] * static_cast<double>(count) / static_cast<double>(arguments[0].items().size());
  }
  return AsTable(kWeightTable, weights);
}

void DeclareTfIdf() {
  const Lowering weigh = Boxed("tf_idf", kWeightTable, TfIdf);
  Analytic("TF_IDF")
      .With(kNoWindowOrder | kNoWindowFrame)
      .Takes({Type::Array(kString),
              Optional(Parameter(kInt64).Named("max_distinct_tokens").Constant(), Value::Int64(32'000)),
              Optional(Parameter(kInt64).Named("frequency_threshold").Constant(), Value::Int64(5))},
             kWeightTable)
      .LowersSafely([weigh](const Call& call) {
        // Each row comes with the terms of its whole partition.
        // Limit: rows times terms in a partition of `TF_IDF`
        constexpr int64_t kMostPairs = 50'000'000;
        const auto& precompute = call.modifiers.over->precompute;
        const std::string terms = Apply("list_distinct", {call.sql(0)});
        const Argument pairs{precompute(Substitute("CAST(coalesce($1 * $2, 0) AS BIGINT)",
                                                   {call.Aggregate("count", {"*"}),
                                                    call.Aggregate("sum", {Apply("len", {terms})})})),
                             kInt64};
        const std::string counted =
            RequireWithin(pairs, 0, kMostPairs, "The rows times the terms of a partition of TF_IDF");
        Call scalar{call.context, call.arguments, call.result};
        scalar.arguments.push_back(
            {Apply("flatten", {call.Aggregate("list", {terms}, counted + " >= 0")}), call.type(0)});
        scalar.arguments.push_back({call.Aggregate("count", {call.sql(0)}), kInt64});
        return weigh(scalar);
      });
}

void Declare() {
  const auto option = [](const char* name, const char* by_default) {
    return Optional(Parameter(kString).NamedOnly(name).Constant(), Value::String(by_default));
  };
  const Parameter query = Parameter(kString).Constant();
  const Parameter json_scope = option("json_scope", "JSON_VALUES");
  const Parameter analyzer = option("analyzer", "LOG_ANALYZER");
  const Parameter analyzer_options = option("analyzer_options", "");
  Scalar("CONTAINS_SUBSTR", Fails::kBySettings)
      .Takes({kString, query}, kBool)
      .Checks(RefuseNullQuery("CONTAINS_SUBSTR"))
      .Runs(ContainsFolded)
      .Takes({kAny, query, json_scope}, kBool)
      .Checks(RefuseNullQuery("CONTAINS_SUBSTR"))
      .LowersSafely(Boxed("contains_substr", kBool, ContainsSubstring));
  Scalar("SEARCH")
      .Takes({kAny, query, json_scope, analyzer, analyzer_options}, kBool)
      .Checks(CheckSearch)
      .LowersSafely(Boxed("search", kBool, Search));
  Scalar("TEXT_ANALYZE").Takes({kString, analyzer, analyzer_options}, Type::Array(kString)).Runs(Analyze);
  Scalar("BAG_OF_WORDS")
      .Takes({Type::Array(kString)}, kCountTable)
      .LowersSafely(Boxed("bag_of_words", kCountTable, BagOfWords));
  DeclareTfIdf();
}

const Family family("search", Declare);

}  // namespace
}  // namespace nq::sql::search_family
