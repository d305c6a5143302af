#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace nq::sql {

// Splits text into terms, for SEARCH and TEXT_ANALYZE. Thread-safe.
class TextAnalyzer {
 public:
  // `options` is JSON text, or empty. Throws QueryError.
  TextAnalyzer(std::string_view name, std::string_view options);

  // Only LOG_ANALYZER has operators and quotes in its queries.
  bool splits_at_delimiters() const { return splits_; }

  // The parts of the text that become terms.
  std::vector<std::string_view> Tokens(std::string_view text) const;
  std::vector<std::string> Terms(std::string_view text) const;

 private:
  using Filter = std::function<void(std::vector<std::string>& terms)>;
  static Filter ReadFilter(std::string_view json);

  std::shared_ptr<const re2::RE2> regex_;  // of a delimiter or of a token; null if text stays whole
  bool splits_ = false;
  std::vector<Filter> filters_;
};

}  // namespace nq::sql
