// The kernels of VECTOR_SEARCH.
#include <fmt/format.h>

#include "sql/functions/declare.h"
#include "sql/functions/numbered.h"
#include "sql/functions/vectors/nearest.h"
#include "sql/functions/vectors/search.h"

namespace nq::sql::vector_search_family {
namespace {

using vectors::NearestRows;
using vectors::Search;
using vectors::Vector;
using vectors::VectorColumn;

std::shared_ptr<Search> SearchOf(const Rows& run) {
  return Numbered<Search>(run.arguments[0].Get<int64_t>(0));
}

Vector OfLength(Vector vector, size_t length, const Search& search) {
  if (vector.size() == length) return vector;
  throw QueryError(fmt::format("{} Array inputs are not equal in length: {} and {}", search.mismatch,
                               vector.size(), length));
}

void Distances(Rows& run) {
  const auto search = SearchOf(run);
  const VectorColumn base(run.arguments[1]);
  const VectorColumn queries(run.arguments[2]);
  for (; run.row < run.rows; ++run.row) {
    const Vector query = queries[run.row];
    run.result.Set(run.row, Distance(search->metric, OfLength(base[run.row], query.size(), *search), query));
  }
}

void Start(Rows& run) {
  const auto search = SearchOf(run);
  const engine::VectorReader& lists = run.arguments[1];
  const engine::VectorReader numbers = lists.elements().field(0);
  const VectorColumn given(lists.elements().field(1));
  for (; run.row < run.rows; ++run.row) {
    if (lists.IsNull(run.row)) {
      run.result.SetNull(run.row);
      continue;
    }
    const auto [first, count] = lists.Get<engine::ListEntry>(run.row);
    std::vector<Vector> queries(count);
    for (size_t i = first; i < first + count; ++i)
      queries.at(numbers.Get<int64_t>(i) - 1) = OfLength(given[i], given[first].size(), *search);
    auto started = std::make_shared<NearestRows>(queries, search->metric, search->top_k);
    const std::lock_guard lock(search->mutex);
    run.result.Set(run.row, int64_t{std::ssize(search->runs)});
    search->runs.push_back(std::move(started));
  }
}

std::vector<NearestRows::Candidate> Sift(const Rows& run) {
  if (run.arguments[1].IsNull(0)) return {};
  const auto search = SearchOf(run);
  const std::shared_ptr<NearestRows> nearest = [&] {
    const std::lock_guard lock(search->mutex);
    return search->runs.at(run.arguments[1].Get<int64_t>(0));
  }();
  const VectorColumn base(run.arguments[2]);
  std::vector<Vector> rows(run.rows);
  for (size_t row = 0; row < run.rows; ++row) rows[row] = OfLength(base[row], nearest->dimensions(), *search);
  return nearest->Sift(rows);
}

void Candidates(Rows& run) {
  const std::vector<NearestRows::Candidate> candidates = Sift(run);
  run.Spend(0, candidates.size() * sizeof(NearestRows::Candidate));
  size_t next = run.result.AppendList(0, candidates.size());
  engine::VectorWriter queries = run.result.elements().field(0);
  engine::VectorWriter distances = run.result.elements().field(1);
  for (auto candidate = candidates.begin(); run.row < run.rows; ++run.row) {
    const size_t first = next;
    for (; candidate != candidates.end() && candidate->row == run.row; ++candidate, ++next) {
      queries.Set(next, static_cast<int64_t>(candidate->query + 1));
      distances.Set(next, candidate->distance);
    }
    run.result.Set(run.row, engine::ListEntry{first, next - first});
  }
}

const Family family("search", [] {
  const Type vector = Type::Array(kFloat64);
  const auto numbered = [](const Type& type) {
    return Type::Array(Type::Struct({{"", kInt64}, {"", type}}));
  };
  Scalar(vectors::kSearchDistance).Takes({kInt64, vector, vector}, kFloat64).RunsVectors(Distances);
  Scalar(vectors::kStartSearch).With(kVolatile).Takes({kInt64, numbered(vector)}, kInt64).RunsVectors(Start);
  Scalar(vectors::kSearchCandidates)
      .With(kVolatile)
      .Takes({kInt64, kInt64, vector}, numbered(kFloat64))
      .RunsVectors(Candidates);
});

}  // namespace
}  // namespace nq::sql::vector_search_family
