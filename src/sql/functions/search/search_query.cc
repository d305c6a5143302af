#include "sql/functions/search/search_query.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/thread_context.h"

namespace nq::sql {
namespace {

using Node = SearchQuery::Node;
using Text = std::string_view;
using enum Node::Kind;

void AddTerms(std::vector<std::string> terms, Node& all) {
  for (std::string& term : terms) all.children.push_back({kPhrase, {std::move(term)}});
}

// AND binds more tightly than OR, and may be left out.
class QueryParser {
 public:
  QueryParser(Text query, const TextAnalyzer& analyzer) : rest_(query), analyzer_(analyzer) {}

  Node Parse(int depth) {
    if (depth > limits::kSqlDepth) throw Malformed("it is nested too deeply");
    Node any{kAny, {}, {Node()}};
    while (!(rest_ = absl::StripLeadingAsciiWhitespace(rest_)).empty() && rest_[0] != ')') {
      Node& all = any.children.back();
      if (rest_[0] == '(') {
        rest_.remove_prefix(1);
        all.children.push_back(Parse(depth + 1));
      } else if (rest_[0] == '`') {
        all.children.push_back({kExact, {TakeQuoted()}});
      } else if (rest_[0] == '"') {
        all.children.push_back({kPhrase, analyzer_.Terms(TakeQuoted())});
      } else if (const std::string word = TakeUntil(" \t\r\n()`\""); word == "OR") {
        any.children.emplace_back();
      } else if (word != "AND") {
        AddTerms(analyzer_.Terms(word), all);
      }
    }
    if (rest_.empty() != (depth == 0)) throw Malformed("its parentheses do not match");
    rest_.remove_prefix(depth == 0 ? 0 : 1);
    return any;
  }

 private:
  static Error Malformed(Text why) { return QueryError("Invalid search query: " + std::string(why)); }

  // A backslash makes the next character plain.
  std::string TakeUntil(Text ends) {
    std::string text;
    for (; !rest_.empty() && ends.find(rest_[0]) == Text::npos; rest_.remove_prefix(1)) {
      if (rest_[0] == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      text += rest_[0];
    }
    return text;
  }

  std::string TakeQuoted() {
    const Text quote = rest_.substr(0, 1);
    rest_.remove_prefix(1);
    std::string text = TakeUntil(quote);
    if (rest_.empty()) throw Malformed("a quote is not closed");
    rest_.remove_prefix(1);
    return text;
  }

  Text rest_;
  const TextAnalyzer& analyzer_;
};

bool HasTerms(const Node& node) {
  return node.children.empty() ? !node.terms.empty() : std::ranges::all_of(node.children, HasTerms);
}

struct Matcher {
  // Neither end of the match may cut a token.
  bool HasExactly(Text text, Text wanted) const {
    const std::vector<Text> tokens = analyzer.Tokens(text);
    const auto cuts = [&](size_t offset) {
      const char* at = text.data() + offset;
      const auto next = std::ranges::lower_bound(tokens, at, {}, &Text::data);
      return next != tokens.begin() && at < next[-1].data() + next[-1].size();
    };
    for (size_t at = text.find(wanted); at != Text::npos; at = text.find(wanted, at + 1)) {
      if (!cuts(at) && !cuts(at + wanted.size())) return true;
    }
    return false;
  }

  bool Matches(const Node& node) const {
    ThreadContext::CheckCancelled();
    const auto matches = [this](const Node& child) { return Matches(child); };
    switch (node.kind) {
      case kAll:
        return std::ranges::all_of(node.children, matches);
      case kAny:
        return std::ranges::any_of(node.children, matches);
      case kExact:
        return std::ranges::any_of(texts, [&](Text text) { return HasExactly(text, node.terms[0]); });
      default:
        return std::ranges::any_of(
            terms, [&](const auto& found) { return !std::ranges::search(found, node.terms).empty(); });
    }
  }

  const TextAnalyzer& analyzer;
  std::span<const std::string> texts;
  std::vector<std::vector<std::string>> terms;  // of each text
};

}  // namespace

SearchQuery::SearchQuery(Text query, TextAnalyzer analyzer) : analyzer_(std::move(analyzer)) {
  if (analyzer_.splits_at_delimiters()) {
    root_ = QueryParser(query, analyzer_).Parse(0);
  } else {
    AddTerms(analyzer_.Terms(query), root_);
  }
  if (!HasTerms(root_)) throw QueryError("Invalid search query: it, or a part of it, contains no tokens");
}

bool SearchQuery::Matches(std::span<const std::string> texts) const {
  Matcher matcher{analyzer_, texts};
  for (const std::string& text : texts) matcher.terms.push_back(analyzer_.Terms(text));
  return matcher.Matches(root_);
}

}  // namespace nq::sql
