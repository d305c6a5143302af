#include "sql/functions/search/analyzer.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/text/regex.h"
#include "sql/functions/text/unicode.h"
#include "types/json_text.h"

namespace nq::sql {
namespace {

using json::Kind;
using Text = std::string_view;

constexpr Text kLogDelimiters =
    R"(%2526|%2520|%2[01689BbCc]|%3[ABDabd]|%7[Cc]|%5[BDbd]|%0[Aa]|[\][<>(){}|!;,'"*&?+/:=@.$%\\_\s-])";
constexpr Text kDefaultPattern = R"(\b\w{2,}\b)";

Error BadOptions(Text why) { return QueryError("Invalid analyzer_options: " + std::string(why)); }

std::vector<json::Member> MembersOf(Kind kind, Text value) {
  if (json::KindOf(value) == kind) return json::Members(value);
  throw BadOptions(std::string(value) + (kind == Kind::kArray ? " is not an array" : " is not an object"));
}

std::string StringOf(Text value) {
  if (json::KindOf(value) != Kind::kString) throw BadOptions(std::string(value) + " is not a string");
  return json::Unquote(value);
}

std::vector<std::string> StringsOf(Text value) {
  std::vector<std::string> strings;
  for (const json::Member& element : MembersOf(Kind::kArray, value))
    strings.push_back(StringOf(element.value));
  return strings;
}

// Of two that start together, the longer is taken.
std::string AnyOf(std::vector<std::string> delimiters) {
  if (delimiters.empty() || std::ranges::any_of(delimiters, &std::string::empty))
    throw BadOptions("a delimiter is missing or empty");
  std::ranges::sort(delimiters, std::greater(), &std::string::size);
  for (std::string& delimiter : delimiters) delimiter = RE2::QuoteMeta(delimiter);
  return Join(delimiters, "|");
}

auto EachTerm(std::function<std::string(Text)> change) {
  return [change = std::move(change)](std::vector<std::string>& terms) {
    for (std::string& term : terms) term = change(term);
  };
}

std::function<std::string(Text)> ReadNormalizer(Text object) {
  std::string mode;
  std::string form = "NFKC";
  bool folds_case = false;
  for (const auto& [key, value] : MembersOf(Kind::kObject, object)) {
    if (key == R"("mode")") {
      mode = StringOf(value);
    } else if (key == R"("icu_normalize_mode")" && IsNormalForm(StringOf(value))) {
      form = StringOf(value);
    } else if (key == R"("icu_case_folding")" && json::KindOf(value) == Kind::kBoolean) {
      folds_case = value == "true";
    } else {
      throw BadOptions("a normalizer cannot have " + std::string(key) + ": " + std::string(value));
    }
  }
  if (mode == "LOWER") return AsciiLower;
  if (mode == "NONE") return [](Text term) { return std::string(term); };
  if (mode == "UNICODE_NORMALIZE" || mode == "UNICODE_LOWER") return Lower;
  if (mode == "ICU_NORMALIZE")
    return [form, folds_case](Text term) { return Normalize(term, form, folds_case); };
  throw BadOptions("unknown normalizer mode \"" + mode + "\"");
}

}  // namespace

TextAnalyzer::Filter TextAnalyzer::ReadFilter(Text json) {
  const auto members = MembersOf(Kind::kObject, json);
  if (members.size() == 1 && members[0].key == R"("normalizer")")
    return EachTerm(ReadNormalizer(members[0].value));
  if (members.size() != 1 || members[0].key != R"("stop_words")")
    throw BadOptions("unknown token filter " + std::string(json));
  return [words = StringsOf(members[0].value)](std::vector<std::string>& terms) {
    std::erase_if(
        terms, [&words](const std::string& term) { return std::ranges::find(words, term) != words.end(); });
  };
}

TextAnalyzer::TextAnalyzer(Text name, Text options) : splits_(name == "LOG_ANALYZER") {
  if (name == "NO_OP_ANALYZER") {
    if (!options.empty()) throw BadOptions("NO_OP_ANALYZER has none");
    return;
  }
  if (!splits_ && name != "PATTERN_ANALYZER") throw QueryError("Unknown analyzer: " + std::string(name));
  std::string pattern(splits_ ? kLogDelimiters : kDefaultPattern);
  filters_ = {EachTerm(AsciiLower)};
  const std::string object = NormalizeJson(options.empty() ? "{}" : options);
  for (const auto& [key, value] : MembersOf(Kind::kObject, object)) {
    if (key == R"("token_filters")") {
      filters_.clear();
      for (const json::Member& filter : MembersOf(Kind::kArray, value))
        filters_.push_back(ReadFilter(filter.value));
    } else if (key == R"("delimiters")" && splits_) {
      pattern = AnyOf(StringsOf(value));
    } else if (key == R"("patterns")" && !splits_) {
      pattern = Join(StringsOf(value), "|");
    } else {
      throw BadOptions(std::string(name) + " has no option " + std::string(key));
    }
  }
  regex_ = CompileRegex<Characters>(pattern);
}

std::vector<Text> TextAnalyzer::Tokens(Text text) const {
  if (regex_ == nullptr) return {text};
  std::vector<Text> tokens;
  Extractor<Characters> extractor(*regex_, text);
  const char* start = text.data();
  while (const auto match = extractor.Next()) {
    tokens.push_back(splits_ ? Text(start, match->data()) : *match);
    start = match->data() + match->size();
  }
  if (splits_) tokens.emplace_back(start, text.data() + text.size());
  std::erase(tokens, "");
  return tokens;
}

std::vector<std::string> TextAnalyzer::Terms(Text text) const {
  const std::vector<Text> tokens = Tokens(text);
  std::vector<std::string> terms(tokens.begin(), tokens.end());
  for (const Filter& filter : filters_) filter(terms);
  return terms;
}

}  // namespace nq::sql
