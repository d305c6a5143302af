// LIKE, plain and quantified.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/collation.h"
#include "sql/functions/declare.h"

namespace nq::sql::like_family {
namespace {

using Arguments = std::vector<Argument>;
enum class Unit { kByte, kCodePoint, kCollationElement };

// Neither a code point nor a collation element.
constexpr char32_t kAnyRun = 0xFFFFFFFF;
constexpr char32_t kAnyOne = 0xFFFFFFFE;

// A code point's unit is its UTF-8 bytes, packed.
void AppendUnits(std::string_view text, Unit unit, std::u32string& units) {
  if (unit == Unit::kCollationElement) {
    units += CollationElements(text);
    return;
  }
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (unit == Unit::kCodePoint && (byte & 0xC0) == 0x80) {
      units.back() = units.back() << 8 | byte;
    } else {
      units.push_back(byte);
    }
  }
}

std::u32string Compile(std::string_view pattern, Unit unit) {
  std::u32string units;
  std::string literal;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%' && pattern[i] != '_') {
      if (pattern[i] == '\\' && ++i == pattern.size()) throw QueryError("LIKE pattern ends with a backslash");
      literal += pattern[i];
      continue;
    }
    if (pattern[i] == '_' && unit == Unit::kCollationElement) {
      throw QueryError(fmt::format(
          "LIKE pattern has '_' which is not allowed when its operands have collation: {}", pattern));
    }
    AppendUnits(std::exchange(literal, {}), unit, units);
    units.push_back(pattern[i] == '%' ? kAnyRun : kAnyOne);
  }
  AppendUnits(literal, unit, units);
  return units;
}

// On a mismatch only the latest % need take one unit more, so this never backtracks further.
bool Matches(const std::u32string& text, const std::u32string& pattern) {
  size_t p = 0;
  std::optional<size_t> after_run;
  size_t run_end = 0;
  for (size_t t = 0; t < text.size();) {
    if (p < pattern.size() && pattern[p] == kAnyRun) {
      after_run = ++p;
      run_end = t;
    } else if (p < pattern.size() && (pattern[p] == kAnyOne || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_run) {
      ThreadContext::CheckCancelled();
      p = *after_run;
      t = ++run_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(kAnyRun, p) == std::u32string::npos;
}

Kernel LikeKernel(TypeKind kind, Unit unit) {
  return {"like", {kind, kind}, kBool, [unit](Rows& run) {
            std::string_view last_pattern;
            std::u32string compiled;
            std::u32string units;
            EachRow([&](std::string_view text, std::string_view pattern) {
              if (pattern != last_pattern) compiled = Compile(pattern, unit);
              last_pattern = pattern;
              units.clear();
              AppendUnits(text, unit, units);
              return Matches(units, compiled);
            })(run);
          }};
}

const Kernel kLikeBytes = LikeKernel(kBytes, Unit::kByte);
const Kernel kLikeText = LikeKernel(kString, Unit::kCodePoint);
const Kernel kLikeCollated = LikeKernel(kString, Unit::kCollationElement);

// The engine has no escape character, and once a pattern holds `_` it backtracks at each % before the end.
// Its time can also be the product of the two lengths.
bool IsNativePattern(const Argument& pattern) {
  if (!pattern.value || pattern.value->is_null() || !IsCheap(pattern)) return false;
  const std::string& text = pattern.value->string();
  const auto has = [&](char c) { return text.find(c) != std::string::npos; };
  return !has('\\') && (!has('_') || std::count(text.begin(), text.end() - 1, '%') <= 1);
}

std::string Like(const Argument& text, const Argument& pattern) {
  if (text.type.is(kBytes)) return kLikeBytes({text.sql, pattern.sql});
  if (HasCollation(text.type) || HasCollation(pattern.type)) return kLikeCollated({text.sql, pattern.sql});
  if (IsNativePattern(pattern)) return fmt::format("({} LIKE {})", text.sql, pattern.sql);
  return kLikeText({text.sql, pattern.sql});
}

std::string LikeList(const Call& call, bool all) {
  return Let(ShareCollation(call.arguments), [&](const Arguments& bound) {
    std::vector<std::string> terms;
    for (size_t i = 1; i < bound.size(); ++i) terms.push_back(Like(bound[0], bound[i]));
    return '(' + Join(terms, all ? " AND " : " OR ") + ')';
  });
}

std::string LikeArray(const Call& call, bool all) {
  const auto negate = [&](const std::string& sql) { return all ? "(NOT " + sql + ')' : sql; };
  return Bind(call.arguments, [&](const Arguments& bound) {
    return negate(AnyIsTrue(
        Transform(bound[1], [&](const Argument& pattern) { return negate(Like(bound[0], pattern)); })));
  });
}

void Declare() {
  for (const TypeKind kind : {kString, kBytes}) {
    Scalar(op::kLike, Fails::kBySettings)
        .Displayed("operator LIKE")
        .Takes({kind, kind}, kBool)
        .Lowers([](const Call& call) { return Like(call.arguments[0], call.arguments[1]); });
    for (const bool all : {false, true}) {
      const std::string display = all ? "operator LIKE ALL" : "operator LIKE ANY";
      Scalar(all ? op::kLikeAll : op::kLikeAny, Fails::kBySettings)
          .Displayed(display)
          .Takes({kind, kind, Repeated(kind)}, kBool)
          .Lowers([all](const Call& call) { return LikeList(call, all); });
      Scalar(all ? op::kLikeAllArray : op::kLikeAnyArray, Fails::kBySettings)
          .Displayed(display + " UNNEST")
          .Takes({kind, Type::Array(kind)}, kBool)
          .Lowers([all](const Call& call) { return LikeArray(call, all); });
    }
  }
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::like_family
