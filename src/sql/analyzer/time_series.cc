#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/queries.h"
#include "types/civil.h"

// RANGE_SESSIONIZE and GAP_FILL, as queries over a table `input` whose columns are c0, c1, ...
namespace nq::sql {
namespace {

class Invocation {
 public:
  Invocation(const std::string& function, const std::vector<TableArgument>& arguments,
             const std::vector<std::string>& parameters, Position position, const Scope& scope)
      : function_(function),
        parameters_(parameters),
        position_(position),
        scope_(scope),
        arguments_(ArrangeArguments(arguments, parameters, 3, function, position)) {
    if (!arguments_[0]->table)
      throw QueryError("The first argument of " + function + " must be a table", position);
    table_ = SpreadFields(*arguments_[0]->table, scope);
    names_ = NamesOf(table_.columns);
  }

  const std::vector<NamedColumn>& columns() const { return table_.columns; }
  Error Fault(size_t index, const std::string& message) const {
    return QueryError(message, arguments_[index]->position);
  }

  // Nothing if the argument is left out.
  std::optional<Value> Constant(size_t index, const Type& type) const {
    if (!arguments_[index]) return std::nullopt;
    const ExprPtr& given = arguments_[index]->value;
    std::optional<Value> value =
        given && Coerces(*given, type) ? ConstantValue(Coerce(given, type, scope_), scope_) : std::nullopt;
    if (value && !value->is_null()) return value;
    throw Fault(index, fmt::format("Argument {} of {} must be a constant {} that is not NULL",
                                   parameters_[index], function_, type.ToString()))
        .With(Error::Code::kNullArgument);
  }

  size_t Column(size_t index, const Value& name) const {
    if (name.is_null() || names_.Find(name.string()).size() != 1) {
      throw Fault(index, fmt::format("The input of {} must have exactly one column named {}", function_,
                                     name.is_null() ? "NULL" : name.string()))
          .With(name.is_null() ? Error::Code::kNullArgument : Error::Code::kNone);
    }
    return names_.Find(name.string())[0];
  }

  std::vector<size_t> Columns(size_t index) const {
    std::vector<size_t> columns;
    if (const std::optional<Value> names = Constant(index, Type::Array(TypeKind::kString))) {
      for (const Value& name : names->items()) columns.push_back(Column(index, name));
    }
    return columns;
  }

  Output Run(std::string query, const std::vector<std::string>& names) const {
    Output input = table_;
    input.value_table = false;
    for (size_t i = 0; i < input.columns.size(); ++i) input.columns[i].name = fmt::format("c{}", i);
    const Routine routine{.name = function_,
                          .kind = Routine::Kind::kTable,
                          .parameters = {{.name = "input", .is_table = true}},
                          .body = std::move(query)};
    Output output = CallTableRoutine(routine, {{.table = std::move(input)}}, position_, scope_);
    for (size_t i = 0; i < names.size(); ++i) output.columns[i].name = names[i];
    return output;
  }

 private:
  const std::string function_;
  const std::vector<std::string> parameters_;
  const Position position_;
  const Scope& scope_;
  const std::vector<const TableArgument*> arguments_;
  Output table_;
  NameList names_;
};

// "c1, c4, ", ready to go before more.
std::string Leading(const std::vector<size_t>& columns) {
  std::string text;
  for (const size_t column : columns) text += fmt::format("c{}, ", column);
  return text;
}

std::string Micros(const std::string& time, const Type& type) {
  return fmt::format(
      fmt::runtime(type.is(TypeKind::kTimestamp) ? "UNIX_MICROS({})" : "UNIX_MICROS(TIMESTAMP({}, 'UTC'))"),
      time);
}

// The starts of the buckets from `low` to `high`, in microseconds.
std::string EvenBuckets(int64_t origin, int64_t width) {
  return fmt::format("GENERATE_ARRAY(low + MOD(MOD({0} - low, {1}) + {1}, {1}), high, {1})", origin, width);
}

std::string MonthlyBuckets(int64_t origin, int64_t months) {
  const auto civil = [](const std::string& micros) {
    return "DATETIME(TIMESTAMP_MICROS(" + micros + "), 'UTC')";
  };
  return fmt::format(
      "ARRAY(FROM UNNEST(GENERATE_ARRAY(DATETIME_DIFF({1}, {0}, MONTH), DATETIME_DIFF({2}, {0}, MONTH))) AS "
      "n "
      "|> WHERE MOD(n, {3}) = 0 |> SELECT UNIX_MICROS(TIMESTAMP(DATETIME_ADD({0}, INTERVAL n MONTH), 'UTC')) "
      "AS start "
      "|> WHERE start BETWEEN low AND high)",
      civil(std::to_string(origin)), civil("low"), civil("high"), months);
}

// The value of column `column` at a bucket.
std::string FilledValue(size_t column, const Type& type, const std::string& method, bool ignores_nulls) {
  if (method == "null") return fmt::format("c{}", column);
  const std::string point =
      fmt::format("IF({}, STRUCT(micros, c{} AS v), NULL) IGNORE NULLS",
                  ignores_nulls ? fmt::format("c{} IS NOT NULL", column) : "given", column);
  const std::string before = fmt::format("LAST_VALUE({}) OVER (series ROWS UNBOUNDED PRECEDING)", point);
  if (method == "locf") return "(" + before + ").v";
  return fmt::format(
      "WITH(a AS {}, b AS FIRST_VALUE({}) OVER (series ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), "
      "IF(a.micros = micros, a.v, CAST(a.v + (CAST(b.v AS {wide}) - a.v) * (micros - a.micros) / (b.micros - "
      "a.micros) AS {type})))",
      before, point, fmt::arg("wide", type.is(TypeKind::kFloat64) ? "FLOAT64" : "BIGNUMERIC"),
      fmt::arg("type", type.ToString()));
}

// The columns to fill, each with its method.
std::vector<std::pair<size_t, std::string>> ValueColumns(const Invocation& call, size_t index,
                                                         std::vector<size_t> taken) {
  const auto take = [&](size_t column) {
    const bool fresh = std::find(taken.begin(), taken.end(), column) == taken.end();
    taken.push_back(column);
    return fresh;
  };
  std::vector<std::pair<size_t, std::string>> columns;
  const std::optional<Value> given =
      call.Constant(index, Type::Array(Type::Struct({{"", TypeKind::kString}, {"", TypeKind::kString}})));
  if (!given) {
    for (size_t i = 0; i < call.columns().size(); ++i) {
      if (take(i)) columns.emplace_back(i, "null");
    }
    return columns;
  }
  for (const Value& pair : given->items()) {
    const std::string method =
        pair.is_null() || pair.items()[1].is_null() ? "" : AsciiLower(pair.items()[1].string());
    if (method != "null" && method != "locf" && method != "linear") {
      throw call.Fault(index, "The method of a GAP_FILL value column must be 'null', 'locf' or 'linear'");
    }
    const size_t column = call.Column(index, pair.items()[0]);
    if (!take(column))
      throw call.Fault(index, "GAP_FILL names the column " + call.columns()[column].name + " twice");
    if (method == "linear" && !call.columns()[column].value->type.is_number()) {
      throw call.Fault(index, "The 'linear' method of GAP_FILL needs a numeric column");
    }
    columns.emplace_back(column, method);
  }
  return columns;
}

}  // namespace

Output RangeSessionize(const std::vector<TableArgument>& arguments, Position position, const Scope& scope) {
  const Invocation call("RANGE_SESSIONIZE", arguments,
                        {"table", "range_column", "partitioning_columns", "sessionize_option"}, position,
                        scope);
  const size_t column = call.Column(1, *call.Constant(1, TypeKind::kString));
  const Type& type = call.columns()[column].value->type;
  if (!type.is(TypeKind::kRange))
    throw call.Fault(1, "The range column of RANGE_SESSIONIZE must be of a RANGE type");
  const std::string mode = call.Constant(3, TypeKind::kString).value_or(Value::String("MEETS")).string();
  if (!EqualsIgnoreCase(mode, "MEETS") && !EqualsIgnoreCase(mode, "OVERLAPS")) {
    throw call.Fault(3, "Could not cast literal \"" + mode + "\" to type RANGE_SESSIONIZE_MODE");
  }
  std::vector<std::string> names;
  for (const NamedColumn& input : call.columns()) names.push_back(input.name);
  const std::string range = fmt::format("c{}", column);
  return call.Run(
      fmt::format(R"(
      FROM input
      |> EXTEND IFNULL({start}, -9223372036854775808) AS low, IFNULL({end}, 9223372036854775807) AS high
      |> EXTEND low {apart} MAX(high) OVER (PARTITION BY {keys} ORDER BY low
                                            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS opens
      |> EXTEND COUNTIF(opens) OVER (PARTITION BY {keys} ORDER BY low) AS session
      |> SELECT * EXCEPT (low, high, opens, session),
           IF({range} IS NULL, NULL, RANGE(FIRST_VALUE(RANGE_START({range})) OVER (whole ORDER BY low),
                                           FIRST_VALUE(RANGE_END({range})) OVER (whole ORDER BY high DESC))) AS session_range
         WINDOW whole AS (PARTITION BY {keys}, session))",
                  fmt::arg("start", Micros("RANGE_START(" + range + ")", type.element())),
                  fmt::arg("end", Micros("RANGE_END(" + range + ")", type.element())),
                  fmt::arg("apart", EqualsIgnoreCase(mode, "MEETS") ? ">" : ">="),
                  fmt::arg("keys", Leading(call.Columns(2)) + range + " IS NULL"), fmt::arg("range", range)),
      names);
}

Output GapFill(const std::vector<TableArgument>& arguments, Position position, const Scope& scope) {
  const Invocation call("GAP_FILL", arguments,
                        {"table", "ts_column", "bucket_width", "partitioning_columns", "value_columns",
                         "origin", "ignore_null_values"},
                        position, scope);
  const size_t time = call.Column(1, *call.Constant(1, TypeKind::kString));
  const Type& type = call.columns()[time].value->type;
  const bool is_date = type.is(TypeKind::kDate);
  if (!is_date && !type.is(TypeKind::kDatetime) && !type.is(TypeKind::kTimestamp)) {
    throw call.Fault(1, "The time column of GAP_FILL must be a DATE, DATETIME or TIMESTAMP");
  }
  const Interval interval = call.Constant(2, TypeKind::kInterval)->interval();
  const int64_t width = interval.days * kMicrosPerDay + interval.micros;
  const bool by_months = interval.months > 0 && width == 0 && !type.is(TypeKind::kTimestamp);
  if (!by_months && (interval.months != 0 || width <= 0 || (is_date && width % kMicrosPerDay != 0))) {
    throw call.Fault(
        2, "The bucket width of GAP_FILL must be positive, and in one unit that suits " + type.ToString());
  }
  constexpr int64_t kDefaultOriginDays = -7305;  // 1950-01-01
  const std::optional<Value> given_origin = call.Constant(5, type);
  const int64_t origin = given_origin ? given_origin->int64() * (is_date ? kMicrosPerDay : 1)
                                      : kDefaultOriginDays * kMicrosPerDay;
  const bool ignores_nulls = call.Constant(6, TypeKind::kBool).value_or(Value::Bool(true)).boolean();
  const std::vector<size_t> keys = call.Columns(3);
  std::vector<size_t> placed = keys;
  placed.insert(placed.begin(), time);
  std::string filled;
  for (const auto& [column, method] : ValueColumns(call, 4, placed)) {
    filled += FilledValue(column, call.columns()[column].value->type, method, ignores_nulls) + ", ";
    placed.push_back(column);
  }
  std::vector<std::string> names;
  std::string values;
  for (const size_t column : placed) {
    if (names.size() > keys.size()) values += fmt::format("ANY_VALUE(c{0}) AS c{0}, ", column);
    names.push_back(call.columns()[column].name);
  }
  return call.Run(
      fmt::format(R"(
      WITH points AS (SELECT *, {micros} AS micros, TRUE AS given FROM input WHERE c{time} IS NOT NULL)
      FROM points
      |> AGGREGATE MIN(micros) AS low, MAX(micros) AS high GROUP BY {keys} given
      |> CROSS JOIN UNNEST({buckets}) AS micros
      |> SELECT {keys} micros, TRUE AS is_bucket
      |> FULL UNION ALL BY NAME (FROM points)
      |> AGGREGATE {values} LOGICAL_OR(given) AS given,
           IF(COUNTIF(given) > 1, ERROR('The input of GAP_FILL has two rows with the same time in one partition'),
              LOGICAL_OR(is_bucket)) AS is_bucket
         GROUP BY {keys} micros
      |> SELECT {bucket}, {keys} {filled} is_bucket WINDOW series AS (PARTITION BY {keys} TRUE ORDER BY micros)
      |> WHERE is_bucket
      |> DROP is_bucket)",
                  fmt::arg("micros", Micros(fmt::format("c{}", time), type)), fmt::arg("time", time),
                  fmt::arg("keys", Leading(keys)),
                  fmt::arg("buckets",
                           by_months ? MonthlyBuckets(origin, interval.months) : EvenBuckets(origin, width)),
                  fmt::arg("values", values), fmt::arg("filled", filled),
                  fmt::arg("bucket", type.is(TypeKind::kTimestamp)
                                         ? "TIMESTAMP_MICROS(micros)"
                                         : type.ToString() + "(TIMESTAMP_MICROS(micros), 'UTC')")),
      names);
}

}  // namespace nq::sql
