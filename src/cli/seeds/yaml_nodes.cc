#include "cli/seeds/yaml_nodes.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"

namespace nq::cli::yaml {
namespace {

constexpr const char* kHasLine = "line";

// The library never gets past a comma outside a list or mapping: it makes empty documents there without end.
class ProgressCheck : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma or other mark is out of place");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

void CheckSyntax(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  ProgressCheck check;
  while (parser.HandleNextDocument(check)) {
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
    if (last.Tag() == "!") CheckSyntax(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  } catch (const YAML::Exception&) {
    throw At(last, "a quote is not closed");
  }
}

}  // namespace

Error At(const YAML::Node& node, std::string_view problem) {
  return {Reason::kInvalid, fmt::format("line {}: {}", std::max(node.Mark().line, 0) + 1, problem), kHasLine};
}

void AtLineOf(const YAML::Node& node, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.location == kHasLine) throw;
    throw At(node, error.message);
  }
}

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

Members MembersOf(const YAML::Node& node, int depth) {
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

Json Untyped(const YAML::Node& node, int depth) {
  CheckDepth(node, depth);
  if (node.IsNull()) return nullptr;
  if (node.Tag() == "?" &&
      (EqualsIgnoreCase(node.Scalar(), "true") || EqualsIgnoreCase(node.Scalar(), "false")))
    return EqualsIgnoreCase(node.Scalar(), "true");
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

std::vector<YAML::Node> Documents(const std::string& text) {
  try {
    CheckSyntax(text);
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

}  // namespace nq::cli::yaml
