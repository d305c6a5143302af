#include "sql/functions/json/path.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/text/fields_text.h"

namespace nq::sql::json {
namespace {

bool IsNameCharacter(char letter) {
  return absl::ascii_isalnum(letter) || absl::ascii_isspace(letter) || !absl::ascii_isascii(letter) ||
         letter == '_' || letter == '-' || letter == ':';
}

std::optional<std::string> TakeName(std::string_view& rest) {
  const std::string name(rest.begin(), std::ranges::find_if_not(rest, IsNameCharacter));
  rest.remove_prefix(name.size());
  return name.empty() ? std::nullopt : std::optional(name);
}

// `rest` starts with the quote.
std::optional<std::string> TakeQuoted(std::string_view& rest) {
  std::string name;
  for (size_t i = 1; i < rest.size(); name += rest[i++]) {
    if (rest[i] == rest[0]) {
      rest.remove_prefix(i + 1);
      return name;
    }
    if (rest[i] == '\\' && i + 1 < rest.size() && (rest[i + 1] == rest[0] || rest[i + 1] == '\\')) ++i;
  }
  return std::nullopt;
}

std::optional<Path::Step> TakeStep(std::string_view& rest, bool legacy) {
  const bool bracketed = TakeWord(rest, "[");
  if (!bracketed && !TakeWord(rest, ".")) return std::nullopt;
  if (bracketed) rest = absl::StripLeadingAsciiWhitespace(rest);
  const bool quoted = bracketed == legacy && rest.starts_with(legacy ? '\'' : '"');
  auto name = quoted ? TakeQuoted(rest) : TakeName(rest);
  if (bracketed) rest = absl::StripLeadingAsciiWhitespace(rest);
  if (!name || (bracketed && !TakeWord(rest, "]"))) return std::nullopt;
  if (bracketed && !quoted) absl::StripTrailingAsciiWhitespace(&*name);
  size_t index = 0;
  const bool is_index = absl::SimpleAtoi(*name, &index);
  return Path::Step{*name, is_index ? std::optional(index) : std::nullopt, bracketed};
}

Path Parse(std::string_view rest, bool legacy) {
  if (!TakeWord(rest, "$")) throw QueryError("JSONPath must start with '$'");
  Path path;
  while (!rest.empty() && rest != ".") {
    const std::string_view at = rest;
    if (auto step = TakeStep(rest, legacy)) {
      path.steps.push_back(std::move(*step));
      continue;
    }
    for (const char* name : {"..", "*", "@"}) {
      if (at.find(name) != std::string_view::npos)
        throw QueryError(std::string("Unsupported operator in JSONPath: ") + name);
    }
    throw QueryError("Invalid token in JSONPath at: " + std::string(at));
  }
  return path;
}

// Adds the members of that name: of an object, or of the objects within `array_levels` of arrays.
void AddNamed(std::string_view value, std::string_view name, int array_levels, std::vector<Member>& found) {
  if (KindOf(value) == Kind::kArray && array_levels > 0) {
    for (const Member& element : Members(value)) AddNamed(element.value, name, array_levels - 1, found);
  } else if (const auto member = FindMember(value, name)) {
    found.push_back({{}, *FirstValue(*member)});
  }
}

}  // namespace

Path Path::Standard(std::string_view text) { return Parse(text, /*legacy=*/false); }

Path Path::Legacy(std::string_view text) { return Parse(text, /*legacy=*/true); }

Path Path::WithModes(std::string_view text) {
  const size_t start = std::min(text.find('$'), text.size());
  bool lax = false;
  bool recursive = false;
  for (const std::string& mode : Split(AsciiLower(text.substr(0, start)), ' ')) {
    if (mode.empty()) continue;
    if ((mode != "lax" && mode != "recursive") || std::exchange(mode == "lax" ? lax : recursive, true)) {
      throw QueryError("JSONPath must start with zero or more unique modifiers followed by '$'");
    }
  }
  if (recursive && !lax) {
    throw QueryError(
        "JSONPath has an invalid combination of modifiers. The 'lax' modifier must be included if "
        "'recursive' is specified.");
  }
  return {(lax ? Strict(text.substr(start)) : Standard(text)).steps, lax, recursive};
}

Path Path::Strict(std::string_view text) {
  Path path = Standard(text);
  if (path.steps.size() > limits::kJsonDepth) throw QueryError("JSONPath is nested too deeply");
  for (Step& step : path.steps) {
    if (step.bracketed && !step.index) throw QueryError("Invalid token in JSONPath at: [" + step.name + "]");
    if (!step.bracketed) step.index.reset();
  }
  return path;
}

std::optional<std::string_view> Path::Find(std::string_view text) const {
  std::optional<std::string_view> at = absl::StripLeadingAsciiWhitespace(text);
  for (const Step& step : steps) {
    at = step.index && KindOf(*at) == Kind::kArray ? FindElement(*at, *step.index)
                                                   : FindMember(*at, step.name);
    if (!at) return std::nullopt;
  }
  const auto value = FirstValue(*at);
  // What follows must be able to follow a value, so that "12abc" is no number.
  const std::string_view after = value ? absl::StripLeadingAsciiWhitespace(at->substr(value->size())) : "";
  return after.empty() || (!steps.empty() && after.find_first_of(",]}") == 0) ? value : std::nullopt;
}

std::string Path::FindAll(std::string_view value) const {
  std::vector<Member> found = {{{}, value}};
  for (const Step& step : steps) {
    for (const Member& parent : std::exchange(found, {})) {
      if (!step.index) {
        AddNamed(parent.value, step.name, recursive ? limits::kJsonDepth : 1, found);
      } else if (KindOf(parent.value) != Kind::kArray) {
        if (step.index == 0U) found.push_back(parent);
      } else if (const auto element = FindElement(parent.value, *step.index)) {
        found.push_back({{}, *FirstValue(*element)});
      }
    }
  }
  return Assemble(Kind::kArray, found);
}

bool NeedsQuotes(std::string_view name) { return !std::ranges::all_of(name, IsNameCharacter); }

}  // namespace nq::sql::json
