#include "sql/functions/text/regex.h"

#include "base/error.h"
#include "base/thread_context.h"

namespace nq::sql {

template <typename Unit>
std::unique_ptr<RE2> CompileRegex(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  if (std::is_same_v<Unit, Bytes>) options.set_encoding(RE2::Options::EncodingLatin1);
  auto regex = std::make_unique<RE2>(pattern, options);
  if (!regex->ok()) throw QueryError("Cannot parse regular expression: " + regex->error());
  // \C takes one byte, and could leave half of a character.
  for (size_t at = 0;
       std::is_same_v<Unit, Characters> && (at = pattern.find('\\', at)) != std::string_view::npos; at += 2) {
    if (pattern.substr(at, 2) == "\\Q") at = std::min(pattern.find("\\E", at), pattern.size());
    // Refuses: `\C` in a regular expression over a STRING
    if (pattern.substr(at, 2) == "\\C") throw Unsupported("\\C in a regular expression over a STRING");
  }
  return regex;
}

template <typename Unit>
Extractor<Unit>::Extractor(const RE2& regex, std::string_view text) : regex_(regex), text_(text) {
  if (regex.NumberOfCapturingGroups() > 1) {
    throw QueryError(
        "Regular expressions passed into extraction functions must not have more than 1 capturing group");
  }
}

template <typename Unit>
std::optional<std::string_view> Extractor<Unit>::Next() {
  ThreadContext::CheckCancelled();
  std::string_view groups[2];
  const int last = regex_.NumberOfCapturingGroups();
  if (done_ || !regex_.Match(text_, position_, text_.size(), RE2::UNANCHORED, groups, last + 1))
    return std::nullopt;
  position_ = groups[0].data() + groups[0].size() - text_.data();
  if (groups[0].empty()) position_ += Unit::Prefix(text_.substr(position_), 1);
  done_ = position_ == text_.size();
  return groups[last];
}

template std::unique_ptr<RE2> CompileRegex<Characters>(std::string_view pattern);
template std::unique_ptr<RE2> CompileRegex<Bytes>(std::string_view pattern);
template class Extractor<Characters>;
template class Extractor<Bytes>;

}  // namespace nq::sql
