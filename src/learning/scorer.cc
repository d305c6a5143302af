#include "learning/scorer.h"

#include <mutex>

#include "base/error.h"
#include "base/thread_context.h"
#include "engine/sql_text.h"
#include "sql/functions/declare.h"

namespace nq::learning {
namespace {

// A request's scorers, by the numbers that its SQL holds. Thread-safe.
class Scorers {
 public:
  int64_t Add(const std::shared_ptr<const Scorer>& scorer) {
    const std::lock_guard lock(mutex_);
    scorers_.push_back(scorer);
    return std::ssize(scorers_) - 1;
  }

  std::shared_ptr<const Scorer> At(int64_t number) {
    const std::lock_guard lock(mutex_);
    if (auto scorer = scorers_.at(number).lock()) return scorer;
    throw Internal("a model was called after its statement");
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<const Scorer>> scorers_;
};

std::shared_ptr<const Scorer> ScorerOf(const sql::Rows& run) {
  return ThreadContext::Get()->state->Of<Scorers>().At(run.arguments[0].Get<int64_t>(0));
}

Type ItemsType() {
  return Type::Array(Type::Struct({{"word", TypeKind::kString}, {"number", TypeKind::kFloat64}}));
}

void WriteItems(engine::VectorWriter& result, size_t first_row, const std::vector<Items>& rows) {
  std::vector<size_t> starts;
  starts.reserve(rows.size());
  for (const Items& items : rows)
    starts.push_back(result.AppendList(first_row + starts.size(), items.size()));
  engine::VectorWriter words = result.elements().field(0);
  engine::VectorWriter numbers = result.elements().field(1);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < rows[row].size(); ++i) {
      words.Set(starts[row] + i, rows[row][i].word);
      numbers.Set(starts[row] + i, rows[row][i].number);
    }
  }
}

void RunNumber(sql::Rows& run) {
  if (run.rows == 0) return;
  for (const double number : ScorerOf(run)->number(run.arguments.subspan(1), run.rows))
    run.result.Set(run.row++, number);
}

void RunItems(sql::Rows& run) {
  if (run.rows == 0) return;
  WriteItems(run.result, 0, ScorerOf(run)->items(run.arguments.subspan(1), run.rows));
  run.row = run.rows;
}

// The arguments after the first are the number of fields, and a list of structs.
void RunSummary(sql::Rows& run) {
  for (; run.row < run.rows; ++run.row) {
    const engine::VectorReader& lists = run.arguments[2];
    if (lists.IsNull(run.row)) {
      run.result.SetNull(run.row);
      continue;
    }
    std::vector<engine::VectorReader> fields;
    while (std::ssize(fields) < run.arguments[1].Get<int64_t>(run.row))
      fields.push_back(lists.elements().field(fields.size()));
    const auto [first, rows] = lists.Get<engine::ListEntry>(run.row);
    WriteItems(run.result, run.row, {ScorerOf(run)->summary(fields, first, rows)});
  }
}

const sql::Kernel kNumberKernel("model_number", {TypeKind::kInt64, std::nullopt}, TypeKind::kFloat64,
                                RunNumber, /*variadic=*/true);
const sql::Kernel kItemsKernel("model_items", {TypeKind::kInt64, std::nullopt}, ItemsType(), RunItems,
                               /*variadic=*/true);
const sql::Kernel kSummaryKernel("model_summary", {TypeKind::kInt64, TypeKind::kInt64, std::nullopt},
                                 ItemsType(), RunSummary);

}  // namespace

Type Scorer::result() const { return number ? TypeKind::kFloat64 : ItemsType(); }

std::string LowerScorer(const std::shared_ptr<const Scorer>& scorer,
                        const std::vector<std::string>& arguments, const Context& context) {
  std::vector<std::string> all = {engine::LiteralSql(Value::Int64(context.state->Of<Scorers>().Add(scorer)))};
  if (scorer->summary) {
    return kSummaryKernel({all[0], engine::LiteralSql(Value::Int64(std::ssize(arguments))),
                           sql::Apply("list", {sql::StructSql(arguments)})});
  }
  all.insert(all.end(), arguments.begin(), arguments.end());
  return (scorer->number ? kNumberKernel : kItemsKernel)(all);
}

}  // namespace nq::learning
