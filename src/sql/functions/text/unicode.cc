#include "sql/functions/text/unicode.h"

#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/coll.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/usearch.h>

#include <algorithm>

#include "base/error.h"
#include "base/thread_context.h"
#include "sql/functions/collation.h"
#include "sql/functions/text/units.h"

namespace nq::sql {
namespace {

bool IsAscii(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

void Check(UErrorCode status) {
  if (U_FAILURE(status)) throw QueryError(std::string("Failed to process the text: ") + u_errorName(status));
}

template <typename F>
std::string Collect(const F& write) {
  std::string out;
  icu::StringByteSink sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  write(sink, status);
  Check(status);
  return out;
}

const icu::Normalizer2& Normalizer(std::string_view form) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer =
      icu::Normalizer2::getInstance(nullptr, form.starts_with("NFK") ? "nfkc" : "nfc",
                                    form.ends_with('C') ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, status);
  Check(status);
  return *normalizer;
}

}  // namespace

std::string Lower(std::string_view text) {
  if (IsAscii(text)) return AsciiLower(text);
  return Collect(
      [&](auto& sink, auto& status) { icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status); });
}

std::string Upper(std::string_view text) {
  if (IsAscii(text)) return AsciiUpper(text);
  return Collect(
      [&](auto& sink, auto& status) { icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status); });
}

std::string Capitalize(std::string_view text, std::string_view delimiters) {
  std::string out;
  for (bool starts_word = true; !text.empty();) {
    const std::string_view spelling = text.substr(0, Characters::Prefix(text, 1));
    const auto character = static_cast<UChar32>(Characters::Take(text));
    const bool delimits = delimiters.find(spelling) != std::string_view::npos;
    Characters::Append(delimits ? character : starts_word ? u_toupper(character) : u_tolower(character), out);
    starts_word = delimits;
    ThreadContext::CheckCancelled();
  }
  return out;
}

bool IsNormalForm(std::string_view keyword) {
  return keyword == "NFC" || keyword == "NFKC" || keyword == "NFD" || keyword == "NFKD";
}

std::string Normalize(std::string_view text, std::string_view form, bool fold_case) {
  if (IsAscii(text)) return fold_case ? AsciiLower(text) : std::string(text);
  std::string normal = Collect(
      [&](auto& sink, auto& status) { Normalizer(form).normalizeUTF8(0, text, sink, nullptr, status); });
  if (!fold_case) return normal;
  return Collect([&](auto& sink, auto& status) { icu::CaseMap::utf8Fold(0, normal, sink, nullptr, status); });
}

std::string ReplaceInvalidUtf8(std::string_view bytes) {
  std::string out;
  return icu::UnicodeString::fromUTF8(bytes).toUTF8String(out);
}

std::vector<std::string_view> FindCollated(std::string_view text, std::string_view needle, bool overlapping) {
  std::vector<std::string_view> matches;
  if (text.empty() || IsIgnorable(needle)) return matches;
  // One step of ICU's search may compare every pair of bytes, and cannot be interrupted.
  // Limit: bytes of text times bytes sought, under a collation
  constexpr size_t kMostPairs = 100'000'000;
  if (text.size() * needle.size() > kMostPairs)
    throw QueryError("The strings are too long to search under a collation");
  const auto wide_text = icu::UnicodeString::fromUTF8(text);
  const auto wide_needle = icu::UnicodeString::fromUTF8(needle);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUStringSearchPointer search(usearch_openFromCollator(
      wide_needle.getBuffer(), wide_needle.length(), wide_text.getBuffer(), wide_text.length(),
      CaseInsensitiveCollator().toUCollator(), nullptr, &status));
  usearch_setAttribute(search.getAlias(), USEARCH_OVERLAP, overlapping ? USEARCH_ON : USEARCH_OFF, &status);
  Check(status);
  // `text` keeps pace with `passed`, which counts UTF-16 units.
  for (int32_t passed = 0, start = 0; (start = usearch_next(search.getAlias(), &status)) != USEARCH_DONE;
       passed = start) {
    text.remove_prefix(Characters::Prefix(text, wide_text.countChar32(passed, start - passed)));
    const int32_t length = wide_text.countChar32(start, usearch_getMatchedLength(search.getAlias()));
    matches.push_back(text.substr(0, Characters::Prefix(text, length)));
    ThreadContext::CheckCancelled();
  }
  Check(status);
  return matches;
}

bool IsIgnorable(std::string_view text) { return CollationKey(text) == CollationKey(""); }

}  // namespace nq::sql
