#include "sql/functions/json/scan.h"

#include <absl/strings/ascii.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/limits.h"
#include "base/thread_context.h"
#include "sql/functions/text/units.h"

namespace nq::sql::json {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";

class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) { SkipSpace(); }

  std::string_view rest() const { return {at_, end_}; }

  // Takes punctuation, and the space around it.
  bool Take(char mark) {
    SkipSpace();
    if (!TakeOne(mark)) return false;
    SkipSpace();
    return true;
  }

  std::optional<std::string_view> TakeValue(int depth = 0) {
    const char* start = at_;
    if (!SkipValue(depth)) return std::nullopt;
    return std::string_view(start, at_);
  }

  // Takes the colon too.
  std::optional<std::string_view> TakeKey() {
    const char* start = at_;
    if (!SkipString()) return std::nullopt;
    const std::string_view key(start, at_);
    return Take(':') ? std::optional(key) : std::nullopt;
  }

 private:
  void SkipSpace() {
    while (at_ != end_ && absl::ascii_isspace(*at_)) ++at_;
  }

  bool TakeOne(char letter) {
    if (at_ == end_ || *at_ != letter) return false;
    ++at_;
    return true;
  }

  bool SkipWord(std::string_view word) {
    if (!rest().starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  bool SkipDigits() {
    const char* start = std::exchange(at_, std::find_if_not(at_, end_, absl::ascii_isdigit));
    return at_ != start;
  }

  bool SkipNumber() {
    TakeOne('-');
    if (!TakeOne('0') && !SkipDigits()) return false;
    if (TakeOne('.') && !SkipDigits()) return false;
    if (!TakeOne('e') && !TakeOne('E')) return true;
    if (!TakeOne('+')) TakeOne('-');
    return SkipDigits();
  }

  bool SkipString() {
    if (!TakeOne('"')) return false;
    while (at_ != end_) {
      const char letter = *at_++;
      if (letter == '"') return true;
      if (letter != '\\') continue;
      if (TakeOne('u')) {
        if (end_ - at_ < 4 || !std::all_of(at_, at_ + 4, absl::ascii_isxdigit)) return false;
      } else if (at_ == end_ || kEscapeLetters.find(*at_++) == std::string_view::npos) {
        return false;
      }
    }
    return false;
  }

  bool SkipContainer(char close, int depth) {
    if (depth >= limits::kJsonDepth) {
      throw QueryError("JSON is nested more than " + std::to_string(limits::kJsonDepth) + " levels deep");
    }
    ++at_;
    SkipSpace();
    // As in BigQuery, a comma may follow the last member.
    while (!TakeOne(close)) {
      if ((close == '}' && !TakeKey()) || !SkipValue(depth + 1)) return false;
      if (!Take(',')) return TakeOne(close);
    }
    return true;
  }

  bool SkipValue(int depth) {
    switch (KindOf(rest())) {
      case Kind::kNull:
        return SkipWord("null");
      case Kind::kBoolean:
        return SkipWord("true") || SkipWord("false");
      case Kind::kNumber:
        return SkipNumber();
      case Kind::kString:
        return SkipString();
      case Kind::kArray:
        return SkipContainer(']', depth);
      default:
        return SkipContainer('}', depth);
    }
  }

  const char* at_;
  const char* end_;
};

bool KeyIs(std::string_view key, std::string_view name) {
  if (key.find('\\') != std::string_view::npos) return Unquote(key) == name;
  return key.substr(1, key.size() - 2) == name;
}

// Takes the "XXXX" of "\uXXXX".
char32_t TakeCodeUnit(std::string_view& text) {
  uint32_t unit = 0;
  std::from_chars(text.data(), text.data() + 4, unit, 16);
  text.remove_prefix(4);
  return unit;
}

// Calls `mark` for each character outside strings, and copies the strings.
template <typename F>
std::string Respace(std::string_view value, const F& mark) {
  std::string out;
  while (!value.empty()) {
    const std::string_view token = value[0] == '"' ? *FirstValue(value) : value.substr(0, 1);
    value.remove_prefix(token.size());
    if (token[0] == '"') {
      out += token;
    } else {
      mark(token[0], value, out);
    }
  }
  return out;
}

}  // namespace

Kind KindOf(std::string_view text) {
  switch (text.empty() ? 'n' : text[0]) {
    case 'n':
      return Kind::kNull;
    case 't':
    case 'f':
      return Kind::kBoolean;
    case '"':
      return Kind::kString;
    case '[':
      return Kind::kArray;
    case '{':
      return Kind::kObject;
    default:
      return Kind::kNumber;
  }
}

std::optional<std::string_view> FirstValue(std::string_view text) { return Cursor(text).TakeValue(); }

std::optional<std::string_view> FindMember(std::string_view text, std::string_view name) {
  Cursor cursor(text);
  if (!cursor.Take('{')) return std::nullopt;
  while (const auto key = cursor.TakeKey()) {
    if (KeyIs(*key, name)) return cursor.rest();
    if (!cursor.TakeValue() || !cursor.Take(',')) break;
  }
  return std::nullopt;
}

std::optional<std::string_view> FindElement(std::string_view text, size_t index) {
  Cursor cursor(text);
  if (!cursor.Take('[') || cursor.Take(']')) return std::nullopt;
  for (; index > 0; --index) {
    if (!cursor.TakeValue() || !cursor.Take(',')) return std::nullopt;
  }
  return cursor.rest();
}

std::vector<Member> Members(std::string_view value) {
  std::vector<Member> members;
  Cursor cursor(value.substr(1));
  if (cursor.rest().size() == 1) return members;
  do {
    ThreadContext::CheckCancelled();
    const std::string_view key = value[0] == '{' ? cursor.TakeKey().value() : "";
    members.push_back({key, cursor.TakeValue().value()});
  } while (cursor.Take(',') && cursor.rest().size() > 1);
  return members;
}

std::string Assemble(Kind kind, const std::vector<Member>& members) {
  std::string out(1, kind == Kind::kObject ? '{' : '[');
  for (const Member& member : members) {
    if (out.size() > 1) out += ',';
    if (kind == Kind::kObject) out.append(member.key).push_back(':');
    out += member.value;
    CheckResultSize("a JSON function", out.size());
  }
  out += kind == Kind::kObject ? '}' : ']';
  return out;
}

std::string Unquote(std::string_view value) {
  std::string out;
  std::string_view rest = value.substr(1, value.size() - 2);
  for (size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
    out += rest.substr(0, escape);
    const char letter = rest[escape + 1];
    rest.remove_prefix(escape + 2);
    if (letter != 'u') {
      out += kEscaped[kEscapeLetters.find(letter)];
      continue;
    }
    char32_t character = TakeCodeUnit(rest);
    if (U16_IS_LEAD(character) && rest.starts_with("\\u")) {
      std::string_view after = rest.substr(2);
      if (const char32_t trail = TakeCodeUnit(after); U16_IS_TRAIL(trail)) {
        character = U16_GET_SUPPLEMENTARY(character, trail);
        rest = after;
      }
    }
    Characters::Append(Characters::IsValid(character) ? character : U'\uFFFD', out);
  }
  out += rest;
  return out;
}

std::string Compact(std::string_view value) {
  return Respace(value, [](char mark, std::string_view /*rest*/, std::string& out) {
    if ((mark == '}' || mark == ']') && out.ends_with(',')) out.pop_back();
    if (!absl::ascii_isspace(mark)) out += mark;
  });
}

std::string Indent(std::string_view value) {
  size_t depth = 0;
  return Respace(value, [&depth](char mark, std::string_view rest, std::string& out) {
    const auto new_line = [&] { out.append("\n").append(depth * 2, ' '); };
    CheckResultSize("indented JSON", out.size());
    const bool closes = mark == '}' || mark == ']';
    if (closes) --depth;
    if (closes && out.back() != '{' && out.back() != '[') new_line();
    out += mark;
    const bool opens = mark == '{' || mark == '[';
    if (opens) ++depth;
    if (mark == ':') out += ' ';
    if (mark == ',' || (opens && rest[0] != '}' && rest[0] != ']')) new_line();
  });
}

}  // namespace nq::sql::json
