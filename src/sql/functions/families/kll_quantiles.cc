// The KLL_QUANTILES functions. A sketch is a sorted sample with weights, in a format of our own. It keeps
// BigQuery's bound on the error of a rank, and is exact while the input is small.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sql/functions/columns.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"

namespace nq::sql::kll_quantiles_family {
namespace {

using Bytes = std::string_view;

constexpr int64_t kMostPrecision = 100'000;
constexpr int64_t kMostQuantiles = 100'000;
// A sample of this many times `precision` items stays within the bound through as many merges of merges.
constexpr int64_t kItemsPerPrecision = 8;

template <typename T>
class Sketch {
 public:
  explicit Sketch(int64_t precision) : precision_(precision) {}

  static bool Holds(Bytes bytes) { return bytes.starts_with(kMark); }
  static Sketch Read(Bytes bytes) {
    Sketch sketch(kMostPrecision);
    sketch.Merge(bytes);
    sketch.Sort();
    return sketch;
  }

  void Add(T value, int64_t weight) {
    if (weight < 1) throw QueryError("The weight of a value in a KLL sketch must be positive");
    if (__builtin_add_overflow(total_, weight, &total_))
      throw QueryError("int64 overflow in the weights of a KLL sketch");
    items_.push_back({value, weight});
  }

  void Merge(Bytes bytes) {
    constexpr size_t kHeader = kMark.size() + sizeof precision_;
    int64_t precision = 0;
    if (bytes.size() > kHeader) std::memcpy(&precision, bytes.data() + kMark.size(), sizeof precision);
    if (!Holds(bytes) || precision < 1 || (bytes.size() - kHeader) % sizeof(Item) != 0) {
      throw QueryError(
          fmt::format("Invalid or incompatible KLL sketch: expected one that KLL_QUANTILES.INIT_{} made here",
                      KindName(kKindOf<T>)));
    }
    precision_ = std::min(precision_, precision);
    for (size_t at = kHeader; at < bytes.size(); at += sizeof(Item)) {
      Item item{};
      std::memcpy(&item, bytes.data() + at, sizeof item);
      Add(item.value, item.weight);
    }
  }

  // The two extremes stay; between them, each run of items passes its weight to its last.
  std::string Write() {
    Sort();
    std::string bytes(kMark);
    bytes.append(reinterpret_cast<const char*>(&precision_), sizeof precision_);
    const int64_t capacity = precision_ * kItemsPerPrecision;
    const int64_t run_weight = std::ssize(items_) > capacity ? total_ / capacity : 0;
    Item run{};
    for (const Item& item : items_) {
      run = {item.value, run.weight + item.weight};
      if (run.weight < run_weight && &item != &items_.front() && &item != &items_.back()) continue;
      bytes.append(reinterpret_cast<const char*>(&run), sizeof run);
      run.weight = 0;
    }
    return bytes;
  }

  std::vector<T> Quantiles(int64_t parts) const {
    std::vector<int64_t> ranks;
    for (Int128 i = 0; i <= parts; ++i)
      ranks.push_back(static_cast<int64_t>((i * total_ + parts - 1) / parts));
    return AtRanks(ranks);
  }

  T Point(double phi) const {
    if (!(phi >= 0 && phi <= 1))
      throw QueryError(fmt::format("The quantile of a KLL sketch must be in [0, 1]; got {}", Show(phi)));
    const double rank = std::ceil(phi * static_cast<double>(total_));
    return AtRanks({rank >= static_cast<double>(total_) ? total_ : static_cast<int64_t>(rank)}).front();
  }

 private:
  struct Item {
    T value;
    int64_t weight;
  };
  static constexpr Bytes kMark = std::is_same_v<T, double> ? "NQKLL1F" : "NQKLL1I";

  void Sort() {
    std::sort(items_.begin(), items_.end(), [](const Item& a, const Item& b) {
      return std::isnan(a.value) ? !std::isnan(b.value) : a.value < b.value;
    });
  }

  // The ranks ascend.
  std::vector<T> AtRanks(const std::vector<int64_t>& ranks) const {
    std::vector<T> values;
    auto item = items_.begin();
    int64_t below = 0;
    for (const int64_t rank : ranks) {
      for (; below + item->weight < rank; ++item) below += item->weight;
      values.push_back(item->value);
    }
    return values;
  }

  int64_t precision_;
  int64_t total_ = 0;
  std::vector<Item> items_;
};

template <typename T>
std::string MergeAll(const List<Bytes>& sketches) {
  Sketch<T> merged(kMostPrecision);
  for (size_t i = 0; i < sketches.size(); ++i) merged.Merge(sketches[i]);
  return merged.Write();
}

const Kernel kMerge("kll_merge", {Type::Array(kBytes)}, kBytes, EachRow([](const List<Bytes>& sketches) {
                      return Sketch<double>::Holds(sketches[0]) ? MergeAll<double>(sketches)
                                                                : MergeAll<int64_t>(sketches);
                    }));

std::string Merged(const Call& call) { return kMerge({call.Collect(call.arguments[0])}); }

template <typename T>
void DeclareInit() {
  constexpr TypeKind kKind = kKindOf<T>;
  const Kernel build("kll_build", {Type::Array(kKind), Type::Array(kInt64), kInt64}, kBytes,
                     EachRow([](const List<T>& values, const List<int64_t>& weights, int64_t precision) {
                       Sketch<T> sketch(precision);
                       for (size_t i = 0; i < values.size(); ++i) sketch.Add(values[i], weights[i]);
                       return sketch.Write();
                     }));
  Aggregate(fmt::format("KLL_QUANTILES.INIT_{}", KindName(kKind)))
      .With(kNoOver)
      .Takes({kKind, Optional(Parameter(kInt64).Constant(), Value::Int64(1'000)),
              Optional(Parameter(kInt64).NamedOnly("weight"), Value::Int64(1))},
             kBytes)
      .Lowers([build](const Call& call) {
        const std::string present = Substitute("$1 IS NOT NULL AND $3 IS NOT NULL", SqlOf(call.arguments));
        const Argument rows{call.Aggregate("list", {StructSql({call.sql(0), call.sql(2)})}, present),
                            Type::Array(Type::Struct({{"", kKindOf<T>}, {"", kInt64}}))};
        const Argument precision{
            RequireWithin(call.arguments[1], 1, kMostPrecision, "The precision of a KLL sketch"), kInt64};
        return Bind({rows, precision}, [&](const std::vector<Argument>& x) {
          return build({Column(x[0], 0), Column(x[0], 1), x[1].sql});
        });
      });
}

// `read` takes a sketch, which EXTRACT is given and MERGE makes.
void DeclareReaders(const std::string& suffix, const Parameter& parameter, const Type& result,
                    const Kernel& read) {
  const auto second = [](const Call& call) {
    if (call.type(1).is(kFloat64)) return call.sql(1);
    return RequireWithin(call.arguments[1], 1, kMostQuantiles, "The number of quantiles");
  };
  Scalar("KLL_QUANTILES.EXTRACT_" + suffix).Takes({kBytes, parameter}, result).Lowers([=](const Call& call) {
    return read({call.sql(0), second(call)}, call.safe);
  });
  Aggregate("KLL_QUANTILES.MERGE_" + suffix)
      .With(kNoOver)
      .Takes({kBytes, parameter.Constant()}, result)
      .Lowers([=](const Call& call) { return read({Merged(call), second(call)}); });
}

template <typename T>
void DeclareFor() {
  constexpr TypeKind kKind = kKindOf<T>;
  const std::string name(KindName(kKind));
  DeclareInit<T>();
  DeclareReaders(
      name, kInt64, Type::Array(kKind),
      {"kll_quantiles", {kBytes, kInt64}, Type::Array(kKind), EachRow([](Bytes sketch, int64_t parts) {
         return Sketch<T>::Read(sketch).Quantiles(parts);
       })});
  DeclareReaders("POINT_" + name, kFloat64, kKind,
                 {"kll_point", {kBytes, kFloat64}, kKind, EachRow([](Bytes sketch, double phi) {
                    return Sketch<T>::Read(sketch).Point(phi);
                  })});
}

void Declare() {
  DeclareFor<int64_t>();
  DeclareFor<double>();
  Aggregate("KLL_QUANTILES.MERGE_PARTIAL").With(kNoOver).Takes({kBytes}, kBytes).Lowers(Merged);
}

const Family family("sketch", Declare);

}  // namespace
}  // namespace nq::sql::kll_quantiles_family
