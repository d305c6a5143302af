#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/seeds/seeder.h"
#include "cli/seeds/value_check.h"
#include "model/names.h"
#include "types/schema.h"

namespace nq::cli {
namespace {

using Members = std::vector<std::pair<std::string, YAML::Node>>;

constexpr const char* kHasLine = "line";

Error At(const YAML::Node& node, std::string_view problem) {
  return {Reason::kInvalid, fmt::format("line {}: {}", std::max(node.Mark().line, 0) + 1, problem), kHasLine};
}

// Gives the node's line to an error that has none of the file's yet.
template <typename Work>
void AtLineOf(const YAML::Node& node, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.location == kHasLine) throw;
    throw At(node, error.message);
  }
}

// An alias can make a node its own descendant.
void CheckDepth(const YAML::Node& node, int depth) {
  if (depth > limits::kJsonDepth) throw At(node, "the value is nested too deeply");
}

const std::string& Text(const YAML::Node& node) {
  if (!node.IsScalar()) throw At(node, "expected a single value");
  if (!IsValidUtf8(node.Scalar())) throw At(node, "the text is not UTF-8");
  return node.Scalar();
}

std::vector<YAML::Node> Items(const YAML::Node& node) {
  if (!node.IsSequence() && !node.IsNull()) throw At(node, "expected a list");
  return {node.begin(), node.end()};
}

YAML::Node Find(const Members& members, std::string_view key) {
  const auto found = std::ranges::find(members, key, &Members::value_type::first);
  return found == members.end() ? YAML::Node() : found->second;
}

// With those that a `<<` key merges in, which the library does not do.
Members MembersOf(const YAML::Node& node, int depth = 0) {
  CheckDepth(node, depth);
  if (!node.IsMap()) throw At(node, "expected a mapping");
  Members members;
  std::set<std::string> keys;
  for (const auto& member : node) {
    if (!keys.insert(Text(member.first)).second)
      throw At(member.first, fmt::format("`{}` is given twice", member.first.Scalar()));
    if (Text(member.first) != "<<") members.emplace_back(member.first.Scalar(), member.second);
  }
  const YAML::Node merged = node["<<"];
  if (!merged) return members;
  for (const YAML::Node& source : merged.IsMap() ? std::vector{merged} : Items(merged)) {
    for (const auto& member : MembersOf(source, depth + 1)) {
      if (std::ranges::count(members, member.first, &Members::value_type::first) == 0)
        members.push_back(member);
    }
  }
  return members;
}

// The first key is required, and no others than those listed are allowed.
Members Entry(const YAML::Node& node, const std::vector<std::string>& keys) {
  if (!node.IsMap()) throw At(node, fmt::format("expected a mapping with `{}`", keys[0]));
  Members members = MembersOf(node);
  for (const auto& [key, value] : members) {
    if (std::ranges::count(keys, key) == 0)
      throw At(node, fmt::format("`{}` is not supported here; the keys are {}", key, Join(keys, ", ")));
  }
  if (Find(members, keys[0]).IsNull()) throw At(node, fmt::format("`{}` is missing", keys[0]));
  return members;
}

Json Fields(const YAML::Node& columns, int depth) {
  CheckDepth(columns, depth);
  Json fields = Json::array();
  for (const YAML::Node& column : Items(columns)) {
    Json& field = fields.emplace_back();
    for (const auto& [key, value] : Entry(column, {"name", "type", "mode", "fields", "description"})) {
      if (value.IsNull()) continue;
      field[key] = key == "fields" ? Fields(value, depth + 1) : Json(Text(value));
    }
    if (EqualsIgnoreCase(FindString(field, "type").value_or(""), "DOUBLE")) field["type"] = "FLOAT64";
    AtLineOf(column, [&] { ValidateTableSchema(SchemaFromJson({{"fields", Json::array({field})}})); });
  }
  return fields;
}

// For a JSON column. A bare scalar is a number or a boolean if it reads as one.
Json Untyped(const YAML::Node& node, int depth) {
  CheckDepth(node, depth);
  if (node.IsNull()) return nullptr;
  if (node.IsScalar())
    return node.Tag() == "?" && Json::accept(Text(node)) ? ParseJson(Text(node)) : Json(Text(node));
  Json json = node.IsMap() ? Json::object() : Json::array();
  if (node.IsMap()) {
    for (const auto& [key, value] : MembersOf(node)) json[key] = Untyped(value, depth + 1);
  } else {
    for (const YAML::Node& item : Items(node)) json.push_back(Untyped(item, depth + 1));
  }
  return json;
}

Json Record(const Schema& schema, const YAML::Node& node);

// Scalars stay text, which the load reads by the column's type, so that no digit is lost.
Json Element(const Field& field, const YAML::Node& node) {
  if (field.kind == TypeKind::kStruct) return Record(field.fields, node);
  if (field.kind != TypeKind::kJson) {
    AtLineOf(node, [&] { ValueCheck(field).Check(Text(node), Text(node)); });
    return Text(node);
  }
  if (!node.IsScalar()) return Untyped(node, 0);
  if (!Json::accept(Text(node))) throw At(node, fmt::format("the value of {} is not JSON", field.name));
  return ParseJson(Text(node));
}

Json Record(const Schema& schema, const YAML::Node& node) {
  Json record = Json::object();
  for (const auto& [name, value] : MembersOf(node)) {
    const auto index = FindField(schema, name);
    if (!index) throw At(node, fmt::format("there is no column {}", name));
    if (value.IsNull()) continue;
    const Field& field = schema[*index];
    Json& cell = record[name] = field.mode == Mode::kRepeated ? Json::array() : Element(field, value);
    if (field.mode != Mode::kRepeated) continue;
    for (const YAML::Node& item : Items(value)) cell.push_back(Element(field, item));
  }
  for (const Field& field : schema) {
    const auto is_given = [&](const auto& member) { return EqualsIgnoreCase(member.first, field.name); };
    if (field.mode == Mode::kRequired &&
        std::ranges::none_of(record.get_ref<const Json::object_t&>(), is_given))
      throw At(node, fmt::format("the required column {} has no value", field.name));
  }
  return record;
}

void ApplyTable(const DatasetName& dataset, const YAML::Node& node, Seeder& seeder) {
  const Members table = Entry(node, {"id", "columns", "data"});
  const TableName name{dataset.project, dataset.dataset, Text(Find(table, "id"))};
  const auto apply = [&] {
    const Json schema_json = {{"fields", Fields(Find(table, "columns"), 0)}};
    seeder.AddTable(name, {{"schema", schema_json}});
    const Schema schema = SchemaFromJson(schema_json);
    const auto lines = std::make_shared<TempFile>();
    for (const YAML::Node& row : Items(Find(table, "data"))) lines->Append(Dump(Record(schema, row)) + '\n');
    if (lines->size() > 0) seeder.Load(name, {{"sourceFormat", "NEWLINE_DELIMITED_JSON"}}, lines);
  };
  try {
    AtLineOf(node, apply);
  } catch (const Error& error) {
    throw Invalid(fmt::format("table {}.{}: {}", name.dataset, name.table, error.message));
  }
}

// The library lets the end of the file close a quote if a line break comes before it, and the rest of the
// file is then one value.
void CheckQuotesAreClosed(const std::string& text, const YAML::Node& last, int depth) {
  CheckDepth(last, depth);
  std::optional<YAML::Node> child;
  for (const auto& entry : last)
    child.emplace(last.IsMap() ? entry.second : static_cast<const YAML::Node&>(entry));
  if (child) return CheckQuotesAreClosed(text, *child, depth + 1);
  try {
    if (last.Tag() == "!") YAML::LoadAll(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  } catch (const YAML::Exception&) {
    throw At(last, "a quote is not closed");
  }
}

std::vector<YAML::Node> Documents(const std::string& text) {
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    // A last "---" starts no document.
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) documents.emplace_back();
    CheckQuotesAreClosed(text, documents.back(), 0);
    return documents;
  } catch (const YAML::Exception& error) {
    throw Invalid(fmt::format("line {}: {}", error.mark.line + 1, error.msg));
  }
}

void ApplyDocument(const YAML::Node& document, Seeder& seeder) {
  for (const YAML::Node& project_node : Items(Find(Entry(document, {"projects"}), "projects"))) {
    const Members project = Entry(project_node, {"id", "datasets"});
    for (const YAML::Node& dataset_node : Items(Find(project, "datasets"))) {
      const Members dataset = Entry(dataset_node, {"id", "tables"});
      const DatasetName name{Text(Find(project, "id")), Text(Find(dataset, "id"))};
      AtLineOf(dataset_node, [&] { seeder.AddDataset(name); });
      for (const YAML::Node& table : Items(Find(dataset, "tables"))) ApplyTable(name, table, seeder);
    }
  }
}

}  // namespace

void ApplyYaml(const std::string& text, Seeder& seeder) {
  for (const YAML::Node& document : Documents(text)) ApplyDocument(document, seeder);
}

}  // namespace nq::cli
