// The REGEXP_ functions.
#include "sql/functions/text/regex.h"

#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/interruptible.h"

namespace nq::sql::regex_family {
namespace {

using Text = std::string_view;

template <typename Unit>
const RE2& Regex(Text pattern) {
  return *Cached<CompileRegex<Unit>>(pattern);
}

template <typename Unit>
bool Contains(Text text, Text pattern) {
  return Regex<Unit>(pattern).Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

template <typename Unit>
std::optional<Text> Extract(Text text, Text pattern, int64_t position, int64_t occurrence) {
  if (position <= 0) throw QueryError("Position must be positive");
  if (occurrence <= 0) throw QueryError("Occurrence must be positive");
  text.remove_prefix(Unit::Prefix(text, position - 1));
  Extractor<Unit> extractor(Regex<Unit>(pattern), text);
  if (text.empty() && position > 1) return std::nullopt;
  std::optional<Text> match = extractor.Next();
  while (match && --occurrence > 0) match = extractor.Next();
  return match && match->data() != nullptr ? match : std::nullopt;
}

template <typename Unit>
std::vector<Text> ExtractAll(Text text, Text pattern) {
  std::vector<Text> matches;
  Extractor<Unit> extractor(Regex<Unit>(pattern), text);
  while (const auto match = extractor.Next()) matches.push_back(match->empty() ? "" : *match);
  return matches;
}

template <typename Unit>
int64_t Locate(Text text, Text pattern, int64_t position, int64_t occurrence, int64_t after) {
  if (after != 0 && after != 1) throw QueryError("Invalid return_position_after_match; it must be 0 or 1");
  const auto match = Extract<Unit>(text, pattern, position, occurrence);
  if (!match || pattern.empty()) return 0;
  return Unit::Length(text.substr(0, match->data() - text.data() + after * match->size())) + 1;
}

// As RE2::GlobalReplace, which has no bound on its output.
template <typename Unit>
std::string Replace(Text text, Text pattern, Text replacement) {
  const RE2& regex = Regex<Unit>(pattern);
  std::string out;
  if (!regex.CheckRewriteString(replacement, &out))
    throw QueryError("Invalid REGEXP_REPLACE pattern: " + out);
  Text groups[10];
  const int count = RE2::MaxSubmatch(replacement) + 1;
  size_t copied = 0;
  bool matched = false;
  for (size_t from = 0; regex.Match(text, from, text.size(), RE2::UNANCHORED, groups, count);) {
    ThreadContext::CheckCancelled();
    const size_t start = groups[0].data() - text.data();
    from = start + groups[0].size();
    if (!matched || from != copied) {  // an empty match may not touch the one before
      out += text.substr(copied, start - copied);
      regex.Rewrite(&out, replacement, groups, count);
      CheckResultSize("REGEXP_REPLACE", out.size());
      copied = from;
      matched = true;
    }
    if (!groups[0].empty()) continue;
    if (from == text.size()) break;
    from += Unit::Prefix(text.substr(from), 1);
  }
  out += text.substr(copied);
  return out;
}

// At worst, one search takes a step for each pair of a byte and an instruction.
template <typename Unit, typename F>
KernelBody Searching(F function) {
  return Interruptible(function, [](Text text, Text pattern, auto... /*others*/) {
    constexpr size_t kShortText = 100;
    constexpr size_t kQuickSteps = 30'000'000;
    // Limit: bytes of text times instructions of a regular expression
    constexpr size_t kMostSteps = 100'000'000'000;
    if (text.size() < kShortText) return false;
    const size_t steps = text.size() * Regex<Unit>(pattern).ProgramSize();
    if (steps > kMostSteps) throw QueryError("The regular expression is too complex for so long a text");
    return steps > kQuickSteps;
  });
}

template <typename Unit>
void DeclareFor(TypeKind type) {
  const Parameter one = Optional(kInt64, Value::Int64(1));
  Scalar("REGEXP_CONTAINS", Fails::kBySettings)
      .Takes({type, type}, kBool)
      .RunsVectors(Searching<Unit>(Contains<Unit>));
  for (const Text name : {"REGEXP_EXTRACT", "REGEXP_SUBSTR"}) {
    Scalar(name, Fails::kBySettings)
        .Takes({type, type, one, one}, type)
        .RunsVectors(Searching<Unit>(Extract<Unit>));
  }
  Scalar("REGEXP_EXTRACT_ALL", Fails::kBySettings)
      .Takes({type, type}, Type::Array(type))
      .RunsVectors(Searching<Unit>(ExtractAll<Unit>));
  Scalar("REGEXP_INSTR", Fails::kBySettings)
      .Takes({type, type, one, one, Optional(kInt64, Value::Int64(0))}, kInt64)
      .RunsVectors(Searching<Unit>(Locate<Unit>));
  Scalar("REGEXP_REPLACE", Fails::kBySettings)
      .Takes({type, type, type}, type)
      .RunsVectors(Searching<Unit>(Replace<Unit>));
}

void Declare() {
  DeclareFor<Characters>(kString);
  DeclareFor<Bytes>(kBytes);
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::regex_family
