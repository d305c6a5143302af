// Functions that measure a STRING or BYTES, or look for one in another.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/limits.h"
#include "sql/functions/declare.h"
#include "sql/functions/text/unicode.h"
#include "sql/functions/text/units.h"

namespace nq::sql::string_matching_family {
namespace {

using Text = std::string_view;
using Matches = std::vector<Text>;
using Finder = Matches (*)(Text text, Text needle, bool overlapping);

// Knuth, Morris and Pratt's search, as starting again after each match would take quadratic time.
Matches FindOverlapping(Text text, Text needle) {
  std::vector<size_t> border(needle.size() + 1);
  const auto extend = [&](size_t length, char next) {
    while (length == needle.size() || (length > 0 && needle[length] != next)) length = border[length];
    return needle[length] == next ? length + 1 : 0;
  };
  for (size_t i = 1; i < needle.size(); ++i) border[i + 1] = extend(border[i], needle[i]);
  Matches matches;
  for (size_t i = 0, length = 0; i < text.size(); ++i) {
    length = extend(length, text[i]);
    if (length == needle.size()) matches.push_back(text.substr(i + 1 - length, length));
  }
  return matches;
}

Matches FindExact(Text text, Text needle, bool overlapping) {
  if (needle.empty()) return {};
  if (overlapping) return FindOverlapping(text, needle);
  Matches matches;
  while (const void* start = memmem(text.data(), text.size(), needle.data(), needle.size())) {
    text.remove_prefix(matches.emplace_back(static_cast<const char*>(start), needle.size()).end() -
                       text.begin());
  }
  return matches;
}

Text Before(Text text, Text match) { return text.substr(0, match.data() - text.data()); }
Text After(Text text, Text match) { return text.substr(match.data() + match.size() - text.data()); }

template <typename Unit, Finder kFind>
std::optional<int64_t> Locate(Fail fail, Text text, Text needle, int64_t position, int64_t occurrence) {
  if (position == 0) return fail("Position must be non-zero");
  if (occurrence <= 0) return fail("Occurrence must be positive");
  const auto length = static_cast<int64_t>(Unit::Length(text));
  if (needle.empty()) {
    const Int128 found =
        position > 0 ? Int128{position} + occurrence - 1 : Int128{length} + position + 3 - occurrence;
    return found >= 1 && found <= length + 1 ? static_cast<int64_t>(found) : 0;
  }
  if (position < -length) return 0;
  const char* from = text.data() + Unit::Prefix(text, position > 0 ? position - 1 : length + position);
  Matches matches = kFind(text, needle, /*overlapping=*/true);
  std::erase_if(matches,
                [&](Text match) { return position > 0 ? match.data() < from : match.data() > from; });
  if (std::cmp_greater(occurrence, matches.size())) return 0;
  return Unit::Length(Before(text, matches[position > 0 ? occurrence - 1 : matches.size() - occurrence])) + 1;
}

template <typename Unit, Finder kFind>
std::optional<int64_t> LocateFirst(Fail fail, Text text, Text needle) {
  return Locate<Unit, kFind>(fail, text, needle, 1, 1);
}

template <typename Unit, Finder kFind>
Matches SplitAt(Text text, Text delimiter) {
  if (delimiter.empty() && !text.empty()) {
    Matches units;
    for (; !text.empty(); text.remove_prefix(units.back().size()))
      units.push_back(text.substr(0, Unit::Prefix(text, 1)));
    return units;
  }
  Matches parts = kFind(text, delimiter, /*overlapping=*/false);
  for (Text& part : parts) {
    const Text match = part;
    part = Before(text, match);
    text = After(text, match);
  }
  parts.push_back(text);
  return parts;
}

template <Finder kFind>
std::string Replace(Text text, Text from, Text to) {
  std::string out;
  for (const Text match : kFind(text, from, /*overlapping=*/false)) {
    out.append(Before(text, match)).append(to);
    CheckResultSize("REPLACE", out.size());
    text = After(text, match);
  }
  out += text;
  return out;
}

bool StartsCollated(Text text, Text prefix) {
  const Matches matches = FindCollated(text, prefix, /*overlapping=*/false);
  return matches.empty() ? IsIgnorable(prefix) : IsIgnorable(Before(text, matches.front()));
}

bool EndsCollated(Text text, Text suffix) {
  const Matches matches = FindCollated(text, suffix, /*overlapping=*/true);
  return matches.empty() ? IsIgnorable(suffix) : IsIgnorable(After(text, matches.back()));
}

template <typename Unit>
std::u32string UnitsOf(Text text) {
  std::u32string units;
  while (!text.empty()) units += Unit::Take(text);
  return units;
}

// Levenshtein's, within a band of `max_distance` around the diagonal.
template <typename Unit>
std::optional<int64_t> EditDistance(Fail fail, Text first, Text second, int64_t max_distance) {
  if (max_distance < 0) return fail("max_distance must be non-negative");
  const std::u32string a = UnitsOf<Unit>(first);
  const std::u32string b = UnitsOf<Unit>(second);
  const int64_t rows = std::ssize(a);
  const int64_t columns = std::ssize(b);
  const int64_t band = std::min(max_distance, std::max(rows, columns));
  if (std::abs(rows - columns) >= band) return band;
  if (rows * std::min(columns, 2 * band) > limits::kEditDistanceCells) {
    return fail("The arguments of EDIT_DISTANCE are too long; give a smaller max_distance");
  }
  std::vector<int64_t> costs(columns + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (int64_t row = 1; row <= rows; ++row) {
    ThreadContext::CheckCancelled();
    const int64_t start = std::max<int64_t>(1, row - band);
    int64_t diagonal = std::exchange(costs[start - 1], row);
    for (int64_t column = start; column <= std::min(columns, row + band); ++column) {
      const int64_t substituted = diagonal + (a[row - 1] == b[column - 1] ? 0 : 1);
      diagonal = costs[column];
      costs[column] = std::min({substituted, diagonal + 1, costs[column - 1] + 1});
    }
  }
  return std::min(costs.back(), band);
}

std::string Soundex(Text text) {
  constexpr Text kCodes = "0123012-02245501262301-202";  // of A to Z; H and W do not part equal codes
  std::string out;
  char previous = 0;
  for (const char letter : text) {
    if (!absl::ascii_isalpha(letter)) continue;
    const char code = kCodes[absl::ascii_tolower(letter) - 'a'];
    if (out.empty()) {
      out += letter;
    } else if (code > '0' && code != previous) {
      out += code;
    }
    if (code != '-') previous = code;
  }
  if (!out.empty()) out.resize(4, '0');
  return out;
}

Lowering Running(const Kernel& kernel) {
  return [kernel](const Call& call) { return kernel(SqlOf(call.arguments), call.safe); };
}

// A STRING signature that has a kernel of its own for 'und:ci'. Otherwise it is the engine's `native`
// function or the kernel `plain`. If it has both, the engine searches only for short constants, as its time
// can be the product of the two lengths.
struct Collatable {
  Text name;
  std::vector<Parameter> parameters;
  Type result;
  KernelBody collated;
  Text native = {};
  KernelBody plain = {};
};

void DeclareCollatable(const Collatable& function) {
  std::vector<std::optional<Type>> types;
  types.reserve(function.parameters.size());
  for (const Parameter& parameter : function.parameters) types.emplace_back(parameter.type);
  const std::string name(function.name);
  const Lowering collated = Running(Kernel(name + "_collated", types, function.result, function.collated));
  const Lowering native = [name = function.native](const Call& call) {
    return Apply(name, SqlOf(call.arguments));
  };
  const Lowering plain =
      function.plain ? Running(Kernel(name + "_plain", types, function.result, function.plain)) : native;
  Scalar(name, Fails::kBySettings)
      .With(kKeepsCollation)
      .Takes(function.parameters, function.result)
      .LowersSafely([=, has_native = !function.native.empty()](const Call& call) {
        const auto is_collated = [](const Argument& argument) { return argument.type.case_insensitive(); };
        if (std::ranges::any_of(call.arguments, is_collated)) return collated(call);
        return has_native && call.arguments[1].value && IsCheap(call.arguments[1]) ? native(call)
                                                                                   : plain(call);
      });
}

void Declare() {
  Scalar("LENGTH", Fails::kNever)
      .Takes({kString}, kInt64)
      .Native("length($1)")
      .Takes({kBytes}, kInt64)
      .Native("octet_length($1)");
  Scalar("CHAR_LENGTH", Fails::kNever)
      .Takes({kString}, kInt64)
      .Native("length($1)")
      .Alias("CHARACTER_LENGTH");
  Scalar("BYTE_LENGTH", Fails::kNever)
      .Takes({kString}, kInt64)
      .Native("strlen($1)")
      .Takes({kBytes}, kInt64)
      .Native("octet_length($1)")
      .Alias("OCTET_LENGTH");

  const Parameter one = Optional(kInt64, Value::Int64(1));
  DeclareCollatable({"STARTS_WITH", {kString, kString}, kBool, EachRow(StartsCollated), "starts_with"});
  DeclareCollatable({"ENDS_WITH", {kString, kString}, kBool, EachRow(EndsCollated), "ends_with"});
  DeclareCollatable({"STRPOS",
                     {kString, kString},
                     kInt64,
                     EachRow(LocateFirst<Characters, FindCollated>),
                     "strpos",
                     EachRow(LocateFirst<Characters, FindExact>)});
  DeclareCollatable({"INSTR",
                     {kString, kString, one, one},
                     kInt64,
                     EachRow(Locate<Characters, FindCollated>),
                     {},
                     EachRow(Locate<Characters, FindExact>)});
  DeclareCollatable({"REPLACE",
                     {kString, kString, kString},
                     kString,
                     EachRow(Replace<FindCollated>),
                     {},
                     EachRow(Replace<FindExact>)});
  DeclareCollatable({"SPLIT",
                     {kString, Optional(kString, Value::String(","))},
                     Type::Array(kString),
                     EachRow(SplitAt<Characters, FindCollated>),
                     {},
                     EachRow(SplitAt<Characters, FindExact>)});

  Scalar("STARTS_WITH", Fails::kNever).Takes({kBytes, kBytes}, kBool).Runs([](Text text, Text part) {
    return text.starts_with(part);
  });
  Scalar("ENDS_WITH", Fails::kNever).Takes({kBytes, kBytes}, kBool).Runs([](Text text, Text part) {
    return text.ends_with(part);
  });
  Scalar("STRPOS", Fails::kNever).Takes({kBytes, kBytes}, kInt64).Runs(LocateFirst<Bytes, FindExact>);
  Scalar("INSTR", Fails::kBySettings)
      .Takes({kBytes, kBytes, one, one}, kInt64)
      .Runs(Locate<Bytes, FindExact>);
  Scalar("REPLACE", Fails::kBySettings).Takes({kBytes, kBytes, kBytes}, kBytes).Runs(Replace<FindExact>);
  Scalar("SPLIT", Fails::kBySettings)
      .Takes({kBytes, kBytes}, Type::Array(kBytes))
      .Runs(SplitAt<Bytes, FindExact>);

  const Parameter max_distance =
      Optional(Parameter(kInt64).NamedOnly("max_distance"), Value::Int64(INT64_MAX));
  Scalar("EDIT_DISTANCE")
      .Takes({kString, kString, max_distance}, kInt64)
      .Runs(EditDistance<Characters>)
      .Takes({kBytes, kBytes, max_distance}, kInt64)
      .Runs(EditDistance<Bytes>);
  Scalar("SOUNDEX", Fails::kNever).With(kKeepsCollation).Takes({kString}, kString).Runs(Soundex);
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::string_matching_family
