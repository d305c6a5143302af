#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/declare.h"

namespace nq::sql {
namespace {

constexpr size_t kCheapSqlBytes = 200;

// One thread writes all of a statement's SQL.
thread_local uint64_t variables_made = 0;

// A STRING, as the engine casts that to every type.
const Kernel kRaise("raise", {kString}, kString,
                    EachRow([](std::optional<std::string_view> message) -> std::string {
                      throw QueryError(std::string(message.value_or("ERROR() called with NULL")));
                    }));

std::optional<std::string> OutOfBounds(std::optional<int64_t> count, int64_t low, int64_t high,
                                       std::string_view what) {
  if (!count) return fmt::format("{} must not be NULL", what);
  if (*count > high) return fmt::format("{} cannot be greater than {}", what, high);
  if (*count >= low) return std::nullopt;
  if (low > 1) return fmt::format("{} must be at least {}", what, low);
  return fmt::format("{} must {}", what, low == 0 ? "not be negative" : "be positive");
}

const Kernel kRequireWithin("require_within", {kInt64, kInt64, kInt64, kString}, kInt64,
                            EachRow([](std::optional<int64_t> count, int64_t low, int64_t high,
                                       std::string_view what) {
                              if (auto fault = OutOfBounds(count, low, high, what)) throw QueryError(*fault);
                              return *count;
                            }));

const Kernel kAnyIsTrue("any_is_true", {Type::Array(kBool)}, kBool,
                        EachRow([](const std::optional<List<bool>>& conditions) {
                          std::optional<bool> result = false;
                          for (size_t i = 0; conditions && i < conditions->size(); ++i) {
                            if (conditions->IsNull(i)) {
                              result.reset();
                            } else if ((*conditions)[i]) {
                              return std::optional(true);
                            }
                          }
                          return result;
                        }));

bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool IsShortConstant(const Argument& argument) {
  return argument.value && argument.sql.size() <= kCheapSqlBytes;
}

}  // namespace

Argument Argument::Constant(const Value& value) { return {engine::LiteralSql(value), value.type(), value}; }

std::string Apply(std::string_view name, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", name, Join(arguments, ", "));
}

std::string Substitute(std::string_view pattern, const std::vector<std::string>& arguments) {
  std::string sql;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char next = pattern[i] == '$' && i + 1 < pattern.size() ? pattern[i + 1] : '\0';
    if (next == '*' || (next >= '1' && next <= '9')) {
      sql += next == '*' ? Join(arguments, ", ") : arguments.at(next - '1');
      ++i;
    } else {
      sql += pattern[i];
    }
  }
  return sql;
}

std::vector<std::string> SqlOf(const std::vector<Argument>& arguments) {
  std::vector<std::string> sql;
  sql.reserve(arguments.size());
  for (const Argument& argument : arguments) sql.push_back(argument.sql);
  return sql;
}

std::string NullSql(const Type& type) { return engine::LiteralSql(Value::Null(type)); }

Argument FieldOf(const Argument& whole, size_t index) {
  const Type& type = whole.type.is(kRange) ? whole.type.element() : whole.type.fields()[index].type;
  if (whole.value) {
    Argument field =
        Argument::Constant(whole.value->is_null() ? Value::Null(type) : whole.value->items()[index]);
    field.type = type;
    return field;
  }
  const std::string sql = fmt::format("({}).f{}", whole.sql, index + 1);
  // A field of an expression that the engine folds to NULL would have no type.
  return {IsCheap(whole) ? sql : fmt::format("CAST({} AS {})", sql, engine::TypeSql(type)), type};
}

std::string StructSql(const std::vector<std::string>& fields) {
  if (fields.empty()) return "struct_pack(f0 := CAST(NULL AS BOOLEAN))";
  std::vector<std::string> named;
  named.reserve(fields.size());
  for (const std::string& field : fields) named.push_back(fmt::format("f{} := {}", named.size() + 1, field));
  return Apply("struct_pack", named);
}

std::string RequireWithin(const Argument& count, int64_t low, int64_t high, std::string_view what) {
  if (!count.value) {
    return kRequireWithin({count.sql, std::to_string(low), std::to_string(high), engine::StringSql(what)});
  }
  const auto known = count.value->is_null() ? std::nullopt : std::optional(count.value->int64());
  if (auto fault = OutOfBounds(known, low, high, what))
    throw QueryError(*fault).With(known ? Error::Code::kNone : Error::Code::kNullArgument);
  return count.sql;
}

std::string Raise(std::string_view message, const Type& type) {
  return fmt::format("CAST({} AS {})", kRaise({std::string(message)}), engine::TypeSql(type));
}

bool IsCheap(const Argument& argument) {
  if (IsShortConstant(argument)) return true;
  if (argument.sql.size() > kCheapSqlBytes) return false;
  char previous = '(';
  for (const char c : argument.sql) {
    if (c == '(' ? previous != '(' : !IsWordCharacter(c) && c != '.' && c != ')' && c != '"') return false;
    previous = c;
  }
  return true;
}

std::string Bind(const std::vector<Argument>& arguments,
                 const std::function<std::string(const std::vector<Argument>&)>& body) {
  const auto count = std::count_if(arguments.begin(), arguments.end(), std::not_fn(IsShortConstant));
  if (count == 0) return body(arguments);
  const std::string variable = FreshVariable();
  std::vector<std::string> bound;
  std::vector<Argument> stand_ins = arguments;
  for (Argument& argument : stand_ins) {
    if (IsShortConstant(argument)) continue;
    bound.push_back(std::move(argument.sql));
    argument.is_volatile = false;
    argument.sql = count == 1 ? variable : fmt::format("({}).f{}", variable, bound.size());
  }
  return fmt::format("list_extract(list_transform([{}], lambda {}: {}), 1)",
                     count == 1 ? bound[0] : StructSql(bound), variable, body(stand_ins));
}

std::string Let(const std::vector<Argument>& arguments,
                const std::function<std::string(const std::vector<Argument>&)>& body) {
  return std::all_of(arguments.begin(), arguments.end(), IsCheap) ? body(arguments) : Bind(arguments, body);
}

std::string Transform(const Argument& array, const std::function<std::string(const Argument&)>& body) {
  const Argument element{FreshVariable(), array.type.element()};
  return fmt::format("list_transform({}, lambda {}: {})", array.sql, element.sql, body(element));
}

std::string AnyIsTrue(const std::string& conditions) { return kAnyIsTrue({conditions}); }

std::string FreshVariable() { return fmt::format("x_{}", ++variables_made); }

uint64_t VariablesMade() { return variables_made; }

}  // namespace nq::sql
