#include <algorithm>

#include "base/limits.h"
#include "sql/functions/declare.h"
#include "sql/functions/row_pattern.h"

namespace nq::sql::pattern_family {
namespace {

using namespace row_pattern;

// Bounds the matcher's memory: one bit for each pair of a row and an instruction.
// Limit: rows of a partition times steps of the pattern, in `MATCH_RECOGNIZE`
constexpr size_t kMostStates = size_t{1} << 32;

// Backtracks in the pattern's order of preference, and never tries an instruction twice at one row; so the
// time is linear in the rows, but for the matches themselves.
class Matcher {
 public:
  Matcher(const List<int64_t>& program, std::string_view flags, size_t rows)
      : program_(program), flags_(flags), rows_(rows), size_(program.size() / kInstructionSize) {
    if ((rows + 1) * size_ > kMostStates)
      throw QueryError("The MATCH_RECOGNIZE pattern is too complex for so many rows");
    tried_.resize((rows + 1) * size_);
  }

  // The definitions that the rows from `start` on are matched by.
  std::optional<std::vector<int64_t>> Match(size_t start, bool longest) {
    std::optional<size_t> end;
    if (longest) {
      end = Search(start, [](size_t) { return false; });
      if (!end) return std::nullopt;
      Forget(start, *end);
    }
    if (!Search(start, [&](size_t row) { return !end || row == *end; })) return std::nullopt;
    Forget(start, start + path_.size());
    return path_;
  }

 private:
  // What was tried past the end of a match has failed for good, but not what was tried inside it.
  void Forget(size_t first, size_t last) {
    std::fill(tried_.begin() + first * size_, tried_.begin() + (last + 1) * size_, false);
  }

  // Stops at the first match whose end `suffices`, and returns that end; otherwise the furthest, if any.
  template <typename Suffices>
  std::optional<size_t> Search(size_t start, Suffices suffices) {
    const size_t definitions = flags_.size() / rows_;
    std::optional<size_t> furthest;
    std::vector<std::pair<size_t, size_t>> pending = {{0, start}};
    while (!pending.empty()) {
      ThreadContext::CheckCancelled();
      const auto [at, row] = pending.back();
      pending.pop_back();
      if (tried_[row * size_ + at]) continue;
      tried_[row * size_ + at] = true;
      path_.resize(row - start);
      const int64_t code = program_[at * kInstructionSize];
      const int64_t operand = program_[at * kInstructionSize + 1];
      if (code == kAccept) {
        if (suffices(row)) return row;
        furthest = std::max(furthest.value_or(0), row);
      } else if (code == kSplit || code == kJump) {
        if (code == kSplit) pending.emplace_back(program_[at * kInstructionSize + 2], row);
        pending.emplace_back(operand, row);
      } else if (code != kSymbol) {
        if (row == (code == kAtStart ? 0 : rows_)) pending.emplace_back(at + 1, row);
      } else if (row < rows_ && flags_[row * definitions + operand] == '1') {
        path_.push_back(operand);
        pending.emplace_back(at + 1, row + 1);
      }
    }
    return furthest;
  }

  const List<int64_t>& program_;
  std::string_view flags_;
  size_t rows_;
  size_t size_;
  std::vector<bool> tried_;
  std::vector<int64_t> path_;
};

struct MatchedRow {
  std::optional<int64_t> fields[kFieldCount];
};

void Write(engine::VectorWriter& out, size_t row, const MatchedRow& matched) {
  for (size_t i = 0; i < kFieldCount; ++i) {
    engine::VectorWriter field = out.field(i);
    sql::Write(field, row, matched.fields[i]);
  }
}

std::vector<MatchedRow> MatchRows(const List<int64_t>& program, std::string_view flags, int64_t rows,
                                  bool overlapping, bool longest) {
  Matcher matcher(program, flags, rows);
  std::vector<MatchedRow> result;
  int64_t number = 0;
  for (int64_t start = 0; start < rows; ++start) {
    const std::optional<std::vector<int64_t>> match = matcher.Match(start, longest);
    if (!match) continue;
    ++number;
    const auto length = static_cast<int64_t>(match->size());
    if (length == 0) result.push_back({{number}});
    for (int64_t i = 0; i < length; ++i) result.push_back({{number, start + i, i + 1, (*match)[i]}});
    if (static_cast<int64_t>(result.size()) > std::max(rows, limits::kGeneratedArrayElements)) {
      throw QueryError("The matches of one MATCH_RECOGNIZE partition have too many rows");
    }
    if (!overlapping && length > 0) start += length - 1;
  }
  return result;
}

void Declare() {
  const Type row = Type::Struct(std::vector<StructField>(kFieldCount, {"", kInt64}));
  Scalar(kFunction)
      .Takes({Type::Array(kInt64), kString, kInt64, kBool, kBool}, Type::Array(row))
      .Runs(MatchRows);
}

const Family family("match_recognize", Declare);

}  // namespace
}  // namespace nq::sql::pattern_family
