// The analytic functions of BigQuery ML, which learn statistics from a whole column and apply them to each
// row.
//
// The analyzer takes each call in two steps, so that TRANSFORM can keep the statistics. The lowering of ML.F
// is the aggregate that gives them, and the scalar $ML.F takes the value, the statistics and the other
// arguments.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include "base/text.h"
#include "engine/sql_text.h"
#include "learning/limits.h"
#include "sql/functions/declare.h"

namespace nq::sql::preprocessors_family {
namespace {

using Numbers = std::vector<double>;
using Text = std::string_view;
// The category that is dropped, or NULL, and then the vocabulary in order.
using Words = std::vector<std::optional<std::string>>;

Numbers Sorted(const List<double>& list) {
  Numbers numbers(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    numbers[i] = list[i] + 0.0;
    if (!std::isfinite(numbers[i]))
      throw QueryError("A preprocessing function of BigQuery ML cannot learn from NaN or infinite values");
  }
  std::ranges::sort(numbers);
  return numbers;
}

double Mean(const Numbers& numbers) {
  return static_cast<double>(std::accumulate(numbers.begin(), numbers.end(), 0.0L) /
                             static_cast<long double>(numbers.size()));
}

// The least value that has that share of them at or below it.
double Quantile(const Numbers& sorted, size_t part, size_t parts) {
  return sorted[((sorted.size() * part) - 1) / parts];
}

// A scaler's statistics are a centre and a divisor. It has none if there are no values.
Numbers Scaling(double center, double divisor) {
  if (!std::isfinite(divisor)) throw QueryError("The values are too far apart to be scaled");
  return {center, divisor == 0 ? 1 : divisor};
}

Numbers FitStandard(const List<double>& list) {
  const Numbers numbers = Sorted(list);
  if (numbers.empty()) return {};
  if (numbers.front() == numbers.back()) return Scaling(numbers.front(), 0);
  const double mean = Mean(numbers);
  double squares = 0;
  for (const double x : numbers) squares += (x - mean) * (x - mean);
  return Scaling(mean, std::sqrt(squares / static_cast<double>(numbers.size() - 1)));
}

Numbers FitMinMax(const List<double>& list) {
  const Numbers numbers = Sorted(list);
  return numbers.empty() ? numbers : Scaling(numbers.front(), numbers.back() - numbers.front());
}

Numbers FitMaxAbs(const List<double>& list) {
  const Numbers numbers = Sorted(list);
  return numbers.empty() ? numbers : Scaling(0, std::max(-numbers.front(), numbers.back()));
}

Numbers FitRobust(const List<double>& list, const List<int64_t>& range, bool centers, bool scales) {
  if (range.size() != 2 || range.IsNull(0) || range.IsNull(1) || range[0] <= 0 || range[0] >= range[1] ||
      range[1] >= 100)
    throw QueryError("The quantile range of ML.ROBUST_SCALER must be two ascending numbers between 1 and 99");
  const Numbers numbers = Sorted(list);
  if (numbers.empty()) return {};
  return Scaling(centers ? Quantile(numbers, 1, 2) : 0,
                 scales ? Quantile(numbers, range[1], 100) - Quantile(numbers, range[0], 100) : 1);
}

std::optional<double> Scale(double x, const List<double>& scaling) {
  return scaling.size() == 0 ? std::nullopt : std::optional((x - scaling[0]) / scaling[1]);
}

std::optional<double> ScaleToUnit(double x, const List<double>& scaling) {
  const std::optional<double> scaled = Scale(x, scaling);
  return scaled ? std::optional(std::clamp(*scaled, 0.0, 1.0)) : std::nullopt;
}

Numbers FitQuantiles(const List<double>& list, int64_t buckets, Text /*format*/) {
  if (buckets < 1 || buckets > learning::limits::kQuantileBuckets)
    throw QueryError(fmt::format("The number of buckets of ML.QUANTILE_BUCKETIZE must be from 1 to {}",
                                 learning::limits::kQuantileBuckets));
  const Numbers numbers = Sorted(list);
  Numbers points;
  for (int64_t i = 1; i < buckets && !numbers.empty(); ++i) points.push_back(Quantile(numbers, i, buckets));
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

// The commonest first, and equals in their own order.
template <typename T>
std::vector<std::pair<T, int64_t>> ByFrequency(const List<T>& list) {
  std::map<T, int64_t> counts;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!list.IsNull(i)) ++counts[list[i]];
  }
  std::vector<std::pair<T, int64_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<T, int64_t>::second);
  return ranked;
}

Numbers FitNumberImputer(const List<double>& list, Text strategy) {
  const std::string name = AsciiLower(strategy);
  if (name != "mean" && name != "median" && name != "most_frequent")
    throw QueryError(
        fmt::format("The strategy of ML.IMPUTER must be mean, median or most_frequent, not {}", strategy));
  const Numbers numbers = Sorted(list);
  if (numbers.empty()) return {};
  return {name == "mean"     ? Mean(numbers)
          : name == "median" ? Quantile(numbers, 1, 2)
                             : ByFrequency(list)[0].first + 0.0};
}

Words FitTextImputer(const List<Text>& list, Text strategy) {
  if (!EqualsIgnoreCase(strategy, "most_frequent"))
    throw QueryError(
        fmt::format("The strategy of ML.IMPUTER for a STRING must be most_frequent, not {}", strategy));
  return list.size() == 0 ? Words() : Words{std::string(ByFrequency(list)[0].first)};
}

Words FitOneHot(const List<Text>& list, Text drop, int64_t top, int64_t least_count) {
  constexpr int64_t kTooMany = 1'000'000;
  const bool drops = EqualsIgnoreCase(drop, "most_frequent");
  if (!drops && !EqualsIgnoreCase(drop, "none"))
    throw QueryError(
        fmt::format("The drop of ML.ONE_HOT_ENCODER must be none or most_frequent, not {}", drop));
  if (top < 1 || top >= kTooMany) throw QueryError("The top_k of an encoder must be from 1 to 999,999");
  if (least_count < 0) throw QueryError("The frequency_threshold of an encoder cannot be negative");
  Words words(1);
  for (const auto& [text, count] : ByFrequency(list)) {
    if (count >= least_count && std::ssize(words) <= top) words.emplace_back(text);
  }
  if (drops && words.size() > 1) words[0] = words[1];
  std::sort(words.begin() + 1, words.end());
  return words;
}

Words FitVocabulary(const List<Text>& list, int64_t top, int64_t least_count) {
  return FitOneHot(list, "none", top, least_count);
}

// From 1; 0 for NULL and for a text that is not among the words.
int64_t IndexIn(std::optional<Text> text, const List<Text>& words) {
  const auto indexes = std::views::iota(size_t{1}, words.size());
  const auto found =
      text ? std::ranges::lower_bound(indexes, *text, {}, [&](size_t i) { return words[i]; }) : indexes.end();
  return found != indexes.end() && words[*found] == text ? static_cast<int64_t>(*found) : 0;
}

struct Hot {
  int64_t index;
  double value;
};

void Write(engine::VectorWriter& out, size_t row, const Hot& hot) {
  out.field(0).Set(row, hot.index);
  out.field(1).Set(row, hot.value);
}

std::vector<Hot> OneHot(std::optional<Text> text, const List<Text>& words) {
  return {{IndexIn(text, words), !words.IsNull(0) && words[0] == text ? 0.0 : 1.0}};
}

std::vector<Hot> MultiHot(std::optional<List<Text>> texts, const List<Text>& words) {
  if (!texts) return {{0, 1}};
  std::vector<Hot> hots;
  std::unordered_set<int64_t> seen;
  for (size_t i = 0; i < texts->size(); ++i) {
    const int64_t index = IndexIn(texts->IsNull(i) ? std::nullopt : std::optional((*texts)[i]), words);
    if (seen.insert(index).second) hots.push_back({index, 1});
  }
  return hots;
}

// `fit` takes an array of the values that are not NULL, or of the distinct elements of each, and then the
// settings.
void DeclareFitted(const std::string& name, const Type& value, const std::vector<Parameter>& settings,
                   const Type& result, const KernelBody& fit, Lowering apply) {
  const Type all = value.is(kArray) ? value : Type::Array(value);
  std::vector<Parameter> parameters = {value};
  std::vector<std::optional<Type>> types = {all};
  for (const Parameter& setting : settings) {
    parameters.push_back(setting.Constant());
    types.emplace_back(setting.type);
  }
  const Kernel kernel(name, std::move(types), all, fit);
  Analytic(name).Takes(std::move(parameters), result).Lowers([kernel, all](const Call& call) {
    std::vector<std::string> arguments = SqlOf(call.arguments);
    const std::string list =
        call.type(0).is(kArray)
            ? Apply("flatten", {call.Collect({Apply("list_distinct", {call.sql(0)}), all})})
            : call.Collect(call.arguments[0]);
    arguments[0] = Apply("coalesce", {list, engine::LiteralSql(Value(all, std::vector<Value>()))});
    return kernel(arguments);
  });
  Scalar("$" + name).Takes({value, all, Repeated(kAny)}, result).Lowers(std::move(apply));
}

// The lowering of a kernel that takes the value and the statistics.
Lowering Applying(std::string_view name, const Type& value, const Type& result, KernelBody body) {
  const Kernel kernel(name, {value, value.is(kArray) ? value : Type::Array(value)}, result, std::move(body));
  return [kernel](const Call& call) { return kernel({call.sql(0), call.sql(1)}); };
}

void DeclareForNumbers() {
  const Lowering scale = Applying("ml_scale", kFloat64, kFloat64, EachRow(Scale));
  const Value quartiles(Type::Array(kInt64), std::vector{Value::Int64(25), Value::Int64(75)});
  const Parameter flag = Optional(kBool, Value::Bool(true));
  DeclareFitted("ML.STANDARD_SCALER", kFloat64, {}, kFloat64, EachRow(FitStandard), scale);
  DeclareFitted("ML.MAX_ABS_SCALER", kFloat64, {}, kFloat64, EachRow(FitMaxAbs), scale);
  DeclareFitted("ML.ROBUST_SCALER", kFloat64, {Optional(quartiles.type(), quartiles), flag, flag}, kFloat64,
                EachRow(FitRobust), scale);
  DeclareFitted("ML.MIN_MAX_SCALER", kFloat64, {}, kFloat64, EachRow(FitMinMax),
                Applying("ml_scale_to_unit", kFloat64, kFloat64, EachRow(ScaleToUnit)));
  DeclareFitted("ML.QUANTILE_BUCKETIZE", kFloat64, {kInt64, Optional(kString, Value::String("bucket_names"))},
                kString, EachRow(FitQuantiles), [](const Call& call) {
                  const std::vector<Argument>& given = call.arguments;
                  return CallFunction("ML.BUCKETIZE",
                                      {given[0], given[1], Argument::Constant(Value::Bool(false)), given[3]},
                                      call.context)
                      .sql;
                });
}

void Declare() {
  DeclareForNumbers();
  const Lowering fill = [](const Call& call) {
    return Apply("coalesce", {call.sql(0), Apply("list_extract", {call.sql(1), "1"})});
  };
  DeclareFitted("ML.IMPUTER", kFloat64, {kString}, kFloat64, EachRow(FitNumberImputer), fill);
  DeclareFitted("ML.IMPUTER", kString, {kString}, kString, EachRow(FitTextImputer), fill);

  const Parameter top = Optional(kInt64, Value::Int64(32'000));
  const Parameter least_count = Optional(kInt64, Value::Int64(5));
  const Type texts = Type::Array(kString);
  const Type hots = Type::Array(Type::Struct({{"index", kInt64}, {"value", kFloat64}}));
  DeclareFitted("ML.LABEL_ENCODER", kString, {top, least_count}, kInt64, EachRow(FitVocabulary),
                Applying("ml_label", kString, kInt64, EachRow(IndexIn)));
  DeclareFitted("ML.ONE_HOT_ENCODER", kString, {Optional(kString, Value::String("none")), top, least_count},
                hots, EachRow(FitOneHot), Applying("ml_one_hot", kString, hots, EachRow(OneHot)));
  DeclareFitted("ML.MULTI_HOT_ENCODER", texts, {top, least_count}, hots, EachRow(FitVocabulary),
                Applying("ml_multi_hot", texts, hots, EachRow(MultiHot)));
}

const Family family("machine learning", Declare);

}  // namespace
}  // namespace nq::sql::preprocessors_family
