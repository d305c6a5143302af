#include "cli/testing/test_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "api/clock.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "cli/seeds/yaml_nodes.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/statement.h"
#include "types/text_form.h"

namespace nq::cli {
namespace {

using yaml::At;
using yaml::Members;
using yaml::Text;

// Aliases of aliases can make a small file stand for more than memory holds.
void CountNodes(const YAML::Node& node, int depth, size_t& count) {
  // Limit: values in a file of tests, with its aliases written out
  constexpr size_t kMostNodes = 1'000'000;
  yaml::CheckDepth(node, depth);
  if (++count > kMostNodes)
    throw At(node,
             fmt::format("a file can have at most {} values, with its aliases written out", kMostNodes));
  for (const auto& entry : node)
    CountNodes(node.IsMap() ? entry.second : static_cast<const YAML::Node&>(entry), depth + 1, count);
}

int LineOf(const YAML::Node& node) { return std::max(node.Mark().line, 0) + 1; }

// A mapping with none but the listed keys.
class Keys {
 public:
  Keys(const YAML::Node& node, const std::vector<std::string>& allowed)
      : node_(node), members_(yaml::MembersOf(node)) {
    for (const auto& [key, value] : members_) {
      if (std::ranges::count(allowed, key) == 0)
        throw At(KeyNode(key).value_or(node),
                 fmt::format("`{}` is not supported here; the keys are {}", key, Join(allowed, ", ")));
    }
  }

  const YAML::Node& node() const { return node_; }
  bool Has(std::string_view key) const {
    return std::ranges::count(members_, key, &Members::value_type::first) > 0;
  }
  YAML::Node operator[](std::string_view key) const { return yaml::Find(members_, key); }

  std::string Required(std::string_view key) const {
    if ((*this)[key].IsNull() || Text((*this)[key]).empty())
      throw At(KeyNode(key).value_or(node_), fmt::format("`{}` is missing", key));
    return Text((*this)[key]);
  }
  std::string Optional(std::string_view key) const { return Has(key) ? Required(key) : ""; }

  // Nothing if the key is absent, or merged in.
  std::optional<YAML::Node> KeyNode(std::string_view key) const {
    for (const auto& member : node_) {
      if (member.first.Scalar() == key) return member.first;
    }
    return std::nullopt;
  }

 private:
  const YAML::Node node_;
  const Members members_;
};

bool FlagIn(const Members& members, std::string_view key) {
  const YAML::Node node = yaml::Find(members, key);
  if (node.IsNull() || EqualsIgnoreCase(Text(node), "false")) return false;
  if (!EqualsIgnoreCase(Text(node), "true")) throw At(node, fmt::format("`{}` is true or false", key));
  return true;
}

RowSource RowsIn(const Keys& keys) {
  if (!keys.Has("rows")) throw At(keys.node(), "`rows` is missing; write `rows: []` for none");
  const std::string format = keys.Optional("format");
  if (format.empty() || format == "dict") {
    RowSource source{{yaml::Items(keys["rows"])}};
    for (const YAML::Node& row : source.listed.rows) yaml::MembersOf(row);
    return source;
  }
  if (format == "sql") return {.query = keys.Required("rows")};
  if (format != "csv") throw At(keys["format"], "`format` is dict, csv or sql");
  RowSource source;
  yaml::AtLineOf(keys["rows"], [&] { source.listed = RowsOfCsv(keys.Required("rows")); });
  return source;
}

Field ColumnOf(const std::string& name, const std::string& type) try {
  const sql::ast::Statements statements = sql::ParseScript("DECLARE x " + type);
  const auto& declare = std::get<sql::ast::Declare>(statements[0].node);
  if (statements.size() > 1 || declare.value || !declare.type || declare.names.size() > 1)
    throw Invalid("it has more than a type");
  return sql::ResolveField(name, *declare.type);
} catch (const Error& error) {
  throw Invalid(fmt::format("{} is not a type: {}", type, error.MessageWithoutPosition()));
}

Given GivenIn(const YAML::Node& node) {
  const Keys keys(node, {"input", "rows", "format", "columns"});
  Given given{.line = LineOf(node), .table = keys.Required("input"), .rows = RowsIn(keys)};
  if (!keys.Has("columns")) return given;
  for (const auto& [name, type] : yaml::MembersOf(keys["columns"]))
    yaml::AtLineOf(type, [&] { given.columns.push_back(ColumnOf(name, Text(type))); });
  return given;
}

// A bare value has the type that it reads as.
std::string TypeOfParameter(const YAML::Node& value) {
  const std::string& text = Text(value);
  if (value.Tag() != "?") return "STRING";
  if (RE2::FullMatch(text, R"([-+]?(0|[1-9]\d*))")) return "INT64";
  if (RE2::FullMatch(text, R"(\d{4}-\d\d-\d\d)")) return "DATE";
  if (EqualsIgnoreCase(text, "true") || EqualsIgnoreCase(text, "false")) return "BOOL";
  return RE2::FullMatch(text, R"([-+]?(\d*\.\d+|\d*\.?\d+[eE][-+]?\d+))") ? "FLOAT64" : "STRING";
}

// That of the first item, or FLOAT64 for a mix of numbers.
std::string TypeOfItems(const YAML::Node& list) {
  std::string type = TypeOfParameter(list[0]);
  for (const YAML::Node& item : list) {
    if (type == "INT64" && item.IsScalar() && TypeOfParameter(item) == "FLOAT64") type = "FLOAT64";
  }
  return type;
}

Json ParameterIn(const std::string& name, const YAML::Node& node) {
  const std::optional<Keys> typed =
      node.IsMap() ? std::optional(Keys(node, {"type", "value"})) : std::nullopt;
  const YAML::Node value = typed ? (*typed)["value"] : node;
  if (!typed && (value.IsNull() || (value.IsSequence() && value.size() == 0)))
    throw At(node, fmt::format("the parameter {} needs a type: {{type: STRING, value: ...}}", name));
  const std::string type =
      typed ? typed->Required("type") : (value.IsSequence() ? TypeOfItems : TypeOfParameter)(value);
  if (const auto kind = KindFromName(type); !kind || *kind >= TypeKind::kRange)
    throw At(node, fmt::format("{} is not a scalar type; for an array, give a list as the value", type));
  const auto value_of = [](const YAML::Node& item) {
    return Json{{"value", item.IsNull() ? Json() : Json(Text(item))}};
  };
  Json parameter = {{"name", name}};
  if (!value.IsSequence()) {
    parameter["parameterType"]["type"] = type;
    parameter["parameterValue"] = value_of(value);
    return parameter;
  }
  parameter["parameterType"] = {{"type", "ARRAY"}, {"arrayType", {{"type", type}}}};
  for (const YAML::Node& item : value) parameter["parameterValue"]["arrayValues"].push_back(value_of(item));
  return parameter;
}

// How many expectations have the answer at each byte offset. Aliases can make it several.
using AnswerUses = std::map<size_t, int>;

class TestReader {
 public:
  TestReader(const YAML::Node& node, AnswerUses& uses)
      : keys_(node,
              {"name", "description", "file", "sql", "model", "given", "parameters", "now", "as", "expect"}),
        uses_(uses) {}

  TestCase Read() {
    test_ = {.line = LineOf(keys_.node()),
             .name = keys_.Required("name"),
             .file = keys_.Optional("file"),
             .sql = keys_.Optional("sql"),
             .model = keys_.Optional("model"),
             .caller = keys_.Optional("as")};
    if (std::ranges::count(std::array{keys_.Has("file"), keys_.Has("sql"), keys_.Has("model")}, true) != 1)
      throw At(keys_.node(), "a test needs one of `file`, `sql` and `model`");
    if (keys_.Has("as") && !RE2::FullMatch(test_.caller, R"([^\s@:]+@[\w.-]+)"))
      throw At(keys_["as"], "`as` takes an e-mail address");
    if (keys_.Has("now"))
      yaml::AtLineOf(keys_["now"], [&] { test_.now_micros = api::ClockTimeFrom(keys_.Required("now")); });
    for (const YAML::Node& given : yaml::Items(keys_["given"])) test_.given.push_back(GivenIn(given));
    Json options = Json::object();
    for (const auto& [name, value] :
         keys_["parameters"].IsNull() ? Members() : yaml::MembersOf(keys_["parameters"]))
      options["queryParameters"].push_back(ParameterIn(name, value));
    test_.options = JsonBag(std::move(options));
    if (keys_["expect"].IsNull()) throw At(keys_.node(), "`expect` is missing");
    ReadExpect(keys_["expect"]);
    return std::move(test_);
  }

 private:
  void ReadExpect(const YAML::Node& node) {
    const Keys keys(node, {"rows", "format", "ordered", "partial", "tolerance", "error", "tables", "files"});
    if (keys.Has("error")) test_.error = keys.Required("error");
    if (keys.Has("error") && keys.Has("rows"))
      throw At(node, "a test that expects an `error` gets no `rows`");
    if (std::ranges::any_of(std::array{"rows", "format", "ordered", "partial", "tolerance"},
                            [&](const char* key) { return keys.Has(key); }))
      AddExpected(keys, Expected::Of::kResult, "");
    for (const YAML::Node& item : yaml::Items(keys["tables"])) {
      const Keys table(item, {"table", "rows", "format", "partial", "tolerance"});
      AddExpected(table, Expected::Of::kTable, table.Required("table"));
    }
    for (const YAML::Node& item : yaml::Items(keys["files"])) {
      const bool is_text =
          Keys(item, {"uri", "text", "rows", "format", "ordered", "partial", "tolerance"}).Has("text");
      const Keys files = is_text ? Keys(item, {"uri", "text", "ordered"})
                                 : Keys(item, {"uri", "rows", "format", "ordered", "partial", "tolerance"});
      AddExpected(files, Expected::Of::kFiles, files.Required("uri"));
    }
    if (!test_.error && test_.expected.empty())
      throw At(node, "`expect` needs `rows`, `tables`, `files` or `error`");
  }

  void AddExpected(const Keys& keys, Expected::Of subject, std::string name) {
    Expected expected{LineOf(keys.node()), subject, std::move(name)};
    expected.how = ComparisonIn(keys.node());
    const char* const answer = keys.Has("text") ? "text" : "rows";
    if (keys.Has("text")) {
      expected.text = keys["text"].IsNull() ? "" : Text(keys["text"]);
    } else {
      expected.rows = RowsIn(keys);
    }
    ++uses_[static_cast<size_t>(keys[answer].Mark().pos)];
    // What an alias stands for comes before the test, or before its key.
    const std::optional<YAML::Node> key = keys.KeyNode(answer);
    if (key && key->Mark().pos > keys_.node().Mark().pos && keys[answer].Mark().pos > key->Mark().pos &&
        expected.rows.query.empty() && expected.rows.listed.have_lines) {
      expected.place = {static_cast<size_t>(key->Mark().pos), static_cast<size_t>(keys[answer].Mark().pos),
                        static_cast<size_t>(key->Mark().column),
                        keys.node().Style() == YAML::EmitterStyle::Flow};
    }
    test_.expected.push_back(std::move(expected));
  }

  const Keys keys_;
  AnswerUses& uses_;
  TestCase test_;
};

}  // namespace

Comparison ComparisonIn(const YAML::Node& mapping) {
  const Members members = yaml::MembersOf(mapping);
  Comparison how{FlagIn(members, "ordered"), FlagIn(members, "partial")};
  if (const YAML::Node node = yaml::Find(members, "tolerance"); !node.IsNull()) {
    how.tolerance = ParseFloat64(Text(node)).value_or(-1);
    if (!std::isfinite(how.tolerance) || how.tolerance < 0)
      throw At(node, "`tolerance` is a number, from 0 up");
  }
  return how;
}

std::vector<TestCase> ParseTests(const std::string& text) {
  if (text.size() > kMostTestFileBytes) throw Invalid("line 1: a file of tests can have at most 16 MiB");
  std::vector<TestCase> tests;
  std::set<std::string> names;
  AnswerUses uses;
  size_t nodes = 0;
  for (const YAML::Node& document : yaml::Documents(text)) {
    CountNodes(document, 0, nodes);
    if (!document.IsMap()) throw At(document, "expected a mapping with `unit_tests`");
    const std::vector<YAML::Node> items = yaml::Items(Keys(document, {"unit_tests"})["unit_tests"]);
    if (items.empty()) throw At(document, "`unit_tests` lists no test");
    for (const YAML::Node& item : items) {
      tests.push_back(TestReader(item, uses).Read());
      if (!names.insert(tests.back().name).second)
        throw At(item, fmt::format("the file has two tests named {}", tests.back().name));
    }
  }
  for (TestCase& test : tests) {
    for (Expected& expected : test.expected) {
      if (expected.place && uses[expected.place->value] > 1) expected.place.reset();
    }
  }
  return tests;
}

}  // namespace nq::cli
