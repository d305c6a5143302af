// Numbering and navigation functions.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "sql/functions/checks.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/extended_float.h"

namespace nq::sql::windows_family {
namespace {

constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max();
constexpr unsigned kOrderedPartition = kNeedsWindowOrder | kNoWindowFrame;

Parameter ConstantCount() { return Parameter(kInt64).Constant(); }

// The engine adds an offset to a row's number with no check, and no partition is this long.
std::string RowCount(const Argument& count, int64_t least, std::string_view what) {
  return Apply("least", {RequireWithin(count, least, kUnbounded, what), "1000000000000"});
}

std::string Navigate(const Call& call, std::string_view native, std::vector<std::string> inputs) {
  if (call.modifiers.nulls == NullHandling::kIgnore) inputs.back() += " IGNORE NULLS";
  return call.Aggregate(native, inputs);
}

void DeclareNumbering() {
  Analytic("ROW_NUMBER").With(kNoWindowFrame).Takes({}, kInt64).Native("row_number");
  for (const char* name : {"RANK", "DENSE_RANK"})
    Analytic(name).With(kOrderedPartition).Takes({}, kInt64).Native(name);
  for (const char* name : {"PERCENT_RANK", "CUME_DIST"})
    Analytic(name).With(kOrderedPartition).Takes({}, kFloat64).Native(name);
  Analytic("NTILE").With(kOrderedPartition).Takes({ConstantCount()}, kInt64).Lowers([](const Call& call) {
    return call.Aggregate(
        "ntile", {RowCount(call.arguments[0], 1, "The N value (number of buckets) for the NTILE function")});
  });
}

// `percentile * count`, rounded to a whole number.
template <typename P>
int64_t Rank(const P& percentile, int64_t count, RoundTo mode) {
  if constexpr (std::is_same_v<P, double>) {
    const double product = percentile * static_cast<double>(count);
    return static_cast<int64_t>(mode == RoundTo::kFloor ? std::floor(product) : std::ceil(product));
  } else {
    return WholeProduct(percentile, count, mode);
  }
}

using sql::Interpolate;
double Interpolate(double low, double high, double percentile, int64_t count) {
  const double position = percentile * static_cast<double>(count - 1);
  const ExtendedFloat fraction = position - std::floor(position);
  return low == high ? low : static_cast<double>(low * (1 - fraction) + high * fraction);
}

enum Pick : uint8_t { kBelow, kAbove, kDiscrete };

// The place, from 1, of a value that a percentile needs among `count` sorted ones.
template <typename P>
int64_t Place(const std::optional<P>& percentile, int64_t count, int64_t pick) {
  if (!percentile) throw QueryError("The second argument to the percentile function must not be NULL");
  bool valid = false;
  if constexpr (std::is_same_v<P, double>) {
    valid = *percentile >= 0 && *percentile <= 1;
  } else {
    static const P one = *FromDouble<P>(1);
    valid = *percentile >= P() && *percentile <= one;
  }
  if (!valid)
    throw QueryError(fmt::format("Percentile argument must be in [0, 1]; got {}", Show(*percentile)));
  if (count == 0) return 1;
  if (pick == kDiscrete) return std::max<int64_t>(Rank(*percentile, count, RoundTo::kCeiling), 1);
  return Rank(*percentile, count - 1, pick == kBelow ? RoundTo::kFloor : RoundTo::kCeiling) + 1;
}

// The values of a call's partition, in order.
class Sorted {
 public:
  Sorted(const Call& call, const Kernel& place) : call_(call), place_(place) {
    const bool nulls_count = call.modifiers.nulls == NullHandling::kRespect;
    Window& window = *call_.modifiers.over;
    count_ = window.precompute(call.Aggregate("count", {nulls_count ? "*" : call.sql(0)}));
    window.order = SortTerms({call.arguments[0], false, nulls_count});
    window.frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    window.spans_partition = true;
  }

  const std::string& count() const { return count_; }
  std::string At(Pick pick) const {
    return call_.Aggregate("nth_value", {call_.sql(0), place_({call_.sql(1), count_, std::to_string(pick)})});
  }

 private:
  Call call_;
  const Kernel& place_;
  std::string count_;
};

template <typename P>
void DeclarePercentiles() {
  constexpr TypeKind kKind = kKindOf<P>;
  constexpr unsigned kTraits = kNullHandling | kNoWindowOrder | kNoWindowFrame;
  const Parameter percentile = Parameter(kKind).Constant();
  const Kernel place("percentile_place", {kKind, kInt64, kInt64}, kInt64, EachRow(Place<P>));
  // Between a NULL and a value lies the value.
  const Kernel between(
      "percentile_between", {kKind, kKind, kKind, kInt64}, kKind,
      EachRow([](const std::optional<P>& low, const P& high, const P& fraction, int64_t count) {
        return low ? Interpolate(*low, high, fraction, count) : high;
      }));
  Analytic("PERCENTILE_CONT").With(kTraits).Takes({kKind, percentile}, kKind).Lowers([=](const Call& call) {
    const Sorted sorted(call, place);
    return between({sorted.At(kBelow), sorted.At(kAbove), call.sql(1), sorted.count()});
  });
  Analytic("PERCENTILE_DISC")
      .With(kTraits)
      .Takes({kT, percentile}, kT)
      .Checks(NeedsOrdering("PERCENTILE_DISC"))
      .Lowers([=](const Call& call) { return Sorted(call, place).At(kDiscrete); });
}

void DeclareNavigation() {
  for (const char* name : {"FIRST_VALUE", "LAST_VALUE"}) {
    Analytic(name).With(kNeedsWindowOrder | kNullHandling).Takes({kT}, kT).Lowers([name](const Call& call) {
      return Navigate(call, name, {call.sql(0)});
    });
  }
  Analytic("NTH_VALUE")
      .With(kNeedsWindowOrder | kNullHandling)
      .Takes({kT, ConstantCount()}, kT)
      .Lowers([](const Call& call) {
        return Navigate(
            call, "nth_value",
            {call.sql(0), RowCount(call.arguments[1], 1, "The N value for the NthValue function")});
      });
  for (const char* name : {"LAG", "LEAD"}) {
    Analytic(name)
        .With(kOrderedPartition)
        .Takes({kT, Optional(ConstantCount()), Optional(kT)}, kT)
        .Lowers([name](const Call& call) {
          std::vector<std::string> inputs = SqlOf(call.arguments);
          if (call.size() > 1)
            inputs[1] = RowCount(call.arguments[1], 0, fmt::format("The offset to the function {}", name));
          return call.Aggregate(name, inputs);
        });
  }
  DeclarePercentiles<double>();
  DeclarePercentiles<Numeric>();
  DeclarePercentiles<BigNumeric>();
}

const Family numbering("numbering", DeclareNumbering);
const Family navigation("navigation", DeclareNavigation);

}  // namespace
}  // namespace nq::sql::windows_family
