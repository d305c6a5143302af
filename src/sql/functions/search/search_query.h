#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/functions/search/analyzer.h"

namespace nq::sql {

// The second argument of SEARCH: terms, "phrases" and `exact text`, joined by AND, OR and parentheses.
class SearchQuery {
 public:
  // Throws QueryError.
  SearchQuery(std::string_view query, TextAnalyzer analyzer);

  // Terms may be found in different texts, but a phrase must be in one.
  bool Matches(std::span<const std::string> texts) const;

  struct Node {
    enum class Kind { kAll, kAny, kPhrase, kExact };

    Kind kind = Kind::kAll;
    std::vector<std::string> terms = {};  // a lone term is a phrase
    std::vector<Node> children = {};
  };

 private:
  TextAnalyzer analyzer_;
  Node root_;
};

}  // namespace nq::sql
