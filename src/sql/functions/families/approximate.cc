// The APPROX_ aggregates. On one machine the exact answer is affordable, and is a valid approximation.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "sql/functions/checks.h"
#include "sql/functions/columns.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"

namespace nq::sql::approximate_family {
namespace {

using Arguments = std::vector<Argument>;

// Limit: the count that an `APPROX_` function is asked for
constexpr int64_t kMostResults = 100'000;

std::string ResultCount(const Argument& count, std::string_view ordinal, std::string_view function) {
  return RequireWithin(count, 1, kMostResults,
                       fmt::format("The {} argument to {} function", ordinal, function));
}

const Kernel kQuantilePositions("quantile_positions", {kInt64, kInt64}, Type::Array(kInt64),
                                EachRow([](int64_t length, int64_t parts) {
                                  std::vector<int64_t> positions = {1};
                                  for (int64_t i = 1; i <= parts; ++i)
                                    positions.push_back((i * length + parts - 1) / parts);
                                  return positions;
                                }));

std::string Quantiles(const Call& call) {
  const Argument& input = call.arguments[0];
  const bool native_order = Sortable(input) == input.sql;
  Call collecting = call;
  if (!native_order) collecting.modifiers.order_by = {{input}};
  std::string sorted = collecting.Collect(input);
  if (native_order) sorted = Apply("list_sort", {sorted, "'ASC'", "'NULLS FIRST'"});
  const Argument parts{ResultCount(call.arguments[1], "second", "APPROX_QUANTILES"), kInt64};
  return Bind({{sorted, call.result}, parts}, [](const Arguments& x) {
    return Apply("list_select", {x[0].sql, kQuantilePositions({Apply("len", {x[0].sql}), x[1].sql})});
  });
}

template <typename W>
W AddWeight(const W& sum, const W& weight) {
  if (!(weight >= W()))
    throw QueryError(
        fmt::format("APPROX_TOP_SUM does not support negative or NaN weights; got {}", Show(weight)));
  if constexpr (std::is_same_v<W, double>) {
    return sum + weight;
  } else if constexpr (std::is_same_v<W, int64_t>) {
    if (int64_t total = 0; !__builtin_add_overflow(sum, weight, &total)) return total;
  } else {
    if (const std::optional<W> total = Add(sum, weight)) return *total;
  }
  throw QueryError(fmt::format("{} overflow: {} + {}", kNameOf<W>, Show(sum), Show(weight)));
}

template <typename W>
struct Total {
  int64_t position;  // of the first row that has the value, from 1
  std::optional<W> sum;
};

template <typename W>
void Write(engine::VectorWriter& out, size_t row, const Total<W>& total) {
  engine::VectorWriter position = out.field(0);
  engine::VectorWriter sum = out.field(1);
  position.Set(row, total.position);
  sql::Write(sum, row, total.sum);
}

template <typename W>
std::vector<Total<W>> Heaviest(const List<std::string_view>& keys, const List<W>& weights, int64_t count) {
  std::vector<Total<W>> totals;
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto [place, added] = places.try_emplace(keys[i], totals.size());
    if (added) totals.push_back({static_cast<int64_t>(i) + 1});
    std::optional<W>& sum = totals[place->second].sum;
    if (!weights.IsNull(i)) sum = AddWeight(sum.value_or(W()), weights[i]);
  }
  const auto end = totals.begin() + std::min(count, static_cast<int64_t>(totals.size()));
  std::partial_sort(totals.begin(), end, totals.end(), [](const Total<W>& a, const Total<W>& b) {
    return a.sum != b.sum ? a.sum > b.sum : a.position < b.position;
  });
  totals.erase(end, totals.end());
  return totals;
}

Type Pairs(const char* first_name, const Type& first, const char* second_name, const Type& second) {
  return Type::Array(Type::Struct({{first_name, first}, {second_name, second}}));
}

std::string Top(const Call& call, const Kernel& heaviest, const Argument& weight, const std::string& count) {
  const Type row_type = Pairs("", call.type(0), "", weight.type);
  const Argument rows{call.Aggregate("list", {StructSql({call.sql(0), weight.sql})}), row_type};
  return Bind({rows, {count, kInt64}}, [&](const Arguments& x) {
    const std::string keys =
        Transform(x[0], [](const Argument& row) { return GroupingBytes(FieldOf(row, 0)); });
    const Argument totals{heaviest({keys, Column(x[0], 1), x[1].sql}), Pairs("", kInt64, "", weight.type)};
    return Transform(totals, [&](const Argument& total) {
      return StructSql(
          {fmt::format("(list_extract({}, {})).f1", x[0].sql, FieldOf(total, 0).sql), FieldOf(total, 1).sql});
    });
  });
}

template <typename W>
Kernel DeclareTopSum() {
  constexpr TypeKind kKind = kKindOf<W>;
  Kernel heaviest("heaviest", {Type::Array(kBytes), Type::Array(kKind), kInt64}, Pairs("", kInt64, "", kKind),
                  EachRow(Heaviest<W>));
  Aggregate("APPROX_TOP_SUM")
      .With(kNoOver)
      .Takes({kT, kKind, Parameter(kInt64).Constant()}, kArrayOfT)
      .Returns([](std::span<const Type> types) { return Pairs("value", types[0], "sum", types[1]); })
      .Checks(NeedsGrouping("APPROX_TOP_SUM"))
      .Lowers([heaviest](const Call& call) {
        return Top(call, heaviest, call.arguments[1],
                   ResultCount(call.arguments[2], "third", "APPROX_TOP_SUM"));
      });
  return heaviest;
}

void Declare() {
  Aggregate("APPROX_COUNT_DISTINCT")
      .With(kNoOver)
      .Takes({kAny}, kInt64)
      .Checks(NeedsGrouping("APPROX_COUNT_DISTINCT"))
      .Lowers([](const Call& call) {
        return call.Aggregate("count", {"DISTINCT " + GroupingKey(call.arguments[0])});
      });
  Aggregate("APPROX_QUANTILES")
      .With(kDistinct | kNullHandling | kNoOver)
      .Takes({kT, Parameter(kInt64).Constant()}, kArrayOfT)
      .Checks(NeedsOrdering("APPROX_QUANTILES"))
      .Lowers(Quantiles);
  const Kernel commonest = DeclareTopSum<int64_t>();
  DeclareTopSum<double>();
  DeclareTopSum<Numeric>();
  DeclareTopSum<BigNumeric>();
  Aggregate("APPROX_TOP_COUNT")
      .With(kNoOver)
      .Takes({kT, Parameter(kInt64).Constant()}, kArrayOfT)
      .Returns([](std::span<const Type> types) { return Pairs("value", types[0], "count", kInt64); })
      .Checks(NeedsGrouping("APPROX_TOP_COUNT"))
      .Lowers([commonest](const Call& call) {
        return Top(call, commonest, Argument::Constant(Value::Int64(1)),
                   ResultCount(call.arguments[1], "second", "APPROX_TOP_COUNT"));
      });
}

const Family family("approximate aggregate", Declare);

}  // namespace
}  // namespace nq::sql::approximate_family
