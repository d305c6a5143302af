// The HLL_COUNT functions.
#include "sql/functions/declare.h"
#include "sql/functions/hll.h"

namespace nq::sql::hll_count_family {
namespace {

template <typename T>
int64_t HashOf(T value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return static_cast<int64_t>(hll::Hash(value));
  } else {
    return HashOf(std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
  }
}

const Kernel kBuild("hll_build", {Type::Array(kInt64), kInt64, kInt64}, kBytes,
                    EachRow([](const List<int64_t>& list, int64_t type, int64_t precision) {
                      std::vector<uint64_t> hashes(list.size());
                      for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = list[i];
                      return hll::Build(hashes, static_cast<hll::ValueType>(type),
                                        static_cast<int>(precision));
                    }));

const Kernel kMerge("hll_merge", {Type::Array(kBytes)}, kBytes,
                    EachRow([](const List<std::string_view>& list) {
                      std::vector<std::string_view> sketches(list.size());
                      for (size_t i = 0; i < sketches.size(); ++i) sketches[i] = list[i];
                      return hll::Merge(sketches);
                    }));

const Kernel kEstimate("hll_estimate", {kBytes}, kInt64, EachRow([](std::optional<std::string_view> sketch) {
                         return sketch ? hll::Estimate(*sketch) : 0;
                       }));

template <typename T>
void DeclareInit(TypeKind kind, hll::ValueType type) {
  const Kernel hash("hll_hash", {kind}, kInt64, EachRow(HashOf<T>));
  Aggregate("HLL_COUNT.INIT")
      .With(kNoOver)
      .Takes({kind, Optional(Parameter(kInt64).Constant(), Value::Int64(15))}, kBytes)
      .Lowers([=](const Call& call) {
        return kBuild({call.Aggregate("list", {hash({call.sql(0)})}, call.sql(0) + " IS NOT NULL"),
                       std::to_string(static_cast<int>(type)),
                       RequireWithin(call.arguments[1], 10, 24, "The precision of HLL_COUNT.INIT")});
      });
}

std::string Merged(const Call& call) { return kMerge({call.Collect(call.arguments[0])}); }

void Declare() {
  DeclareInit<int64_t>(kInt64, hll::ValueType::kInt64);
  DeclareInit<Numeric>(kNumeric, hll::ValueType::kNumeric);
  DeclareInit<BigNumeric>(kBigNumeric, hll::ValueType::kBigNumeric);
  DeclareInit<std::string_view>(kString, hll::ValueType::kBytes);
  DeclareInit<std::string_view>(kBytes, hll::ValueType::kBytes);
  Aggregate("HLL_COUNT.MERGE_PARTIAL").With(kNoOver).Takes({kBytes}, kBytes).Lowers(Merged);
  Aggregate("HLL_COUNT.MERGE").With(kNoOver).Takes({kBytes}, kInt64).Lowers([](const Call& call) {
    return kEstimate({Merged(call)});
  });
  Scalar("HLL_COUNT.EXTRACT").Takes({kBytes}, kInt64).LowersSafely([](const Call& call) {
    return kEstimate({call.sql(0)}, call.safe);
  });
}

const Family family("sketch", Declare);

}  // namespace
}  // namespace nq::sql::hll_count_family
