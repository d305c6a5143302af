#include "learning/sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/ordered_pipeline.h"
#include "base/thread_context.h"
#include "learning/limits.h"

namespace nq::learning {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) {
  // Folding the whole product lets the high bits of a value, such as its sign, reach every bit.
  const auto product = static_cast<unsigned __int128>(hash ^ value ^ 0x2D358DCCAA6C78A5) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Numbers the categories in the order of `less`, whatever the order in which they came.
void SortCategories(Feature& feature, Column& column,
                    const std::function<bool(const std::string&, const std::string&)>& less) {
  std::vector<std::string> texts = feature.categories.texts();
  std::ranges::sort(texts, less);
  Vocabulary sorted;
  std::vector<uint32_t> new_ids(texts.size());
  for (const std::string& text : texts) new_ids[*feature.categories.Find(text)] = sorted.Add(text);
  feature.categories = std::move(sorted);
  for (uint32_t& id : column.ids) id = new_ids[id];
  std::vector<std::pair<uint32_t, double>> items;
  for (size_t row = 0; feature.role != FeatureRole::kCategory && row + 1 < column.starts.size(); ++row) {
    items.clear();
    const size_t start = column.starts[row];
    for (size_t i = start; i < column.starts[row + 1]; ++i)
      items.emplace_back(column.ids[i], column.numbers.empty() ? 0 : column.numbers[i]);
    std::ranges::sort(items, {}, &std::pair<uint32_t, double>::first);
    for (size_t i = 0; i < items.size(); ++i) {
      column.ids[start + i] = items[i].first;
      if (!column.numbers.empty()) column.numbers[start + i] = items[i].second;
    }
  }
}

void AddToHashes(const Feature& feature, const Column& column, std::span<uint64_t> hashes) {
  const size_t width = feature.is_dense() ? feature.width() : 0;
  for (size_t i = 0; i < width; ++i) {
    for (size_t row = 0; row < hashes.size(); ++row)
      hashes[row] = Mix(hashes[row], std::bit_cast<uint64_t>(column.numbers[(row * width) + i]));
  }
  for (size_t row = 0; row < hashes.size() && !feature.is_dense(); ++row) {
    for (size_t i = column.starts[row]; i < column.starts[row + 1]; ++i) {
      hashes[row] = Mix(hashes[row], column.ids[i] + 1);
      if (!column.numbers.empty()) hashes[row] = Mix(hashes[row], std::bit_cast<uint64_t>(column.numbers[i]));
    }
    hashes[row] = Mix(hashes[row], 0);
  }
}

// The rows, ascending by hash. Hashes are spread evenly, so their first bits deal them into small buckets.
std::vector<uint32_t> OrderByHash(const std::vector<uint64_t>& hashes) {
  const int shift = 64 - std::max(static_cast<int>(std::bit_width(hashes.size())) - 2, 1);
  std::vector<uint32_t> ends((size_t{1} << (64 - shift)) + 1);
  for (const uint64_t hash : hashes) ++ends[(hash >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<uint32_t> order(hashes.size());
  for (uint32_t row = 0; row < hashes.size(); ++row) order[ends[hashes[row] >> shift]++] = row;
  uint32_t start = 0;
  for (const uint32_t end : ends) {
    std::ranges::sort(order.begin() + std::exchange(start, end), order.begin() + end, {},
                      [&](uint32_t row) { return hashes[row]; });
  }
  return order;
}

// Of the finite numbers. The sums are of whole numbers, in units far below the precision of the greatest, so
// they do not depend on the order of the rows.
Moments MomentsOf(const std::vector<double>& numbers) {
  Moments moments;
  for (const double x : numbers) {
    if (!std::isfinite(x)) continue;
    ++moments.count;
    moments.least = std::min(moments.least, x);
    moments.greatest = std::max(moments.greatest, x);
  }
  if (moments.count == 0) return moments;
  moments.mean = moments.least;
  const double reach = std::max(std::abs(moments.least), std::abs(moments.greatest));
  if (moments.least == moments.greatest || !std::isnormal(reach * 0x1p-128)) return moments;
  const double unit = std::ldexp(1, std::ilogb(reach) - 60);
  const double per_unit = 1 / unit;
  __int128 sum = 0;
  for (const double x : numbers) sum += std::isfinite(x) ? static_cast<int64_t>(x * per_unit) : 0;
  const auto count = static_cast<double>(moments.count);
  moments.mean = static_cast<double>(sum) / count * unit;
  const double half_range = (moments.greatest / 2) - (moments.least / 2);
  const double per_range = std::ldexp(1, 28 - std::ilogb(half_range));
  __int128 squares = 0;
  for (const double x : numbers) {
    const double distance = (x * per_range) - (moments.mean * per_range);
    squares += std::isfinite(x) ? static_cast<int64_t>(distance * distance) : 0;
  }
  moments.deviation = std::sqrt(static_cast<double>(squares) / (count - 1)) / per_range;
  return moments;
}

// The lower of the middle values, among the first rows of the order if they are many.
double MedianOf(const std::vector<double>& numbers, const std::vector<uint32_t>& order) {
  constexpr size_t kMostValues = 20'000;
  std::vector<double> values;
  for (size_t i = 0; i < order.size() && values.size() < kMostValues; ++i) {
    if (std::isfinite(numbers[order[i]])) values.push_back(numbers[order[i]]);
  }
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

void CheckFinite(const Feature& feature, const Column& column) {
  if (!column.is_finite)
    throw QueryError(fmt::format("The column '{}' cannot have NaN or infinite values.", feature.name));
}

void Settle(Feature& feature, Column& column, const Moments& moments, const Encoding& encoding) {
  CheckFinite(feature, column);
  if (feature.role == FeatureRole::kCategory && encoding.drops_commonest) {
    std::vector<size_t> counts(feature.width());
    for (const uint32_t id : column.ids) ++counts[id];
    feature.dropped = std::ranges::max_element(counts) - counts.begin();
  }
  if (feature.role != FeatureRole::kNumber) return;
  if (moments.count == 0) {
    throw QueryError(
        fmt::format("Failed to calculate mean since the entries in corresponding column '{}' are all NULLs.",
                    feature.name));
  }
  feature.mean = moments.mean;
  if (encoding.centers) feature.center = moments.mean;
  if (encoding.scales && std::isnormal(moments.deviation)) feature.scale = moments.deviation;
  if (column.nulls != 0)
    std::ranges::replace_if(column.numbers, [](double x) { return std::isnan(x); }, moments.mean);
}

// Numbers that are too long for a long double are told apart by their text.
bool IsLessAsNumber(const std::string& a, const std::string& b) {
  const auto number = [](const std::string& text) {
    return text == "nan" ? -INFINITY : std::strtold(text.c_str(), nullptr);
  };
  return std::pair(number(a), a) < std::pair(number(b), b);
}

Blocks EncodeOnAllCores(const std::vector<Feature>& features, const std::vector<Column>& columns,
                        std::span<const uint32_t> order) {
  constexpr size_t kPartRows = size_t{1} << 18;  // fixed, so that the cores have no say in the sums
  OrderedPipeline<Blocks> parts;
  for (size_t first = 0; first < order.size(); first += kPartRows)
    parts.Push([&, first] {
      return Encode(features, columns, order.subspan(first, std::min(kPartRows, order.size() - first)));
    });
  Blocks blocks;
  while (!parts.empty()) std::ranges::move(parts.Pop(), std::back_inserter(blocks));
  return blocks;
}

void Label(Blocks& blocks, const std::vector<double>& labels, std::span<const uint32_t> order) {
  for (Block& block : blocks) {
    for (const uint32_t row : order.first(block.rows())) block.labels.push_back(labels[row]);
    order = order.subspan(block.rows());
  }
}

}  // namespace

Sample::Sample(engine::BatchSource& source, std::vector<Feature> features, std::optional<Feature> label,
               bool has_key)
    : features_(std::move(features)), feature_count_(features_.size()), has_label_(label.has_value()) {
  if (label) features_.push_back(*std::move(label));
  if (has_key) features_.emplace_back();
  columns_.resize(features_.size());
  size_t rows = 0;
  while (const std::optional<engine::Batch> batch = source.Next()) {
    size_t values = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].Observe(batch->reader(i), batch->rows(), features_[i]);
      values += columns_[i].size();
    }
    CheckValueCount(values);
    rows += batch->rows();
  }
  if (rows == 0) throw QueryError("Input data doesn't contain any rows.");
  for (size_t i = 0; i < columns_.size(); ++i) SortCategories(features_[i], columns_[i], std::less());
  OrderedPipeline<Moments> measuring;
  for (size_t i = 0; i < feature_count_; ++i)
    measuring.Push([this, i] {
      return features_[i].role == FeatureRole::kNumber ? MomentsOf(columns_[i].numbers) : Moments();
    });
  Shuffle(rows);
  while (!measuring.empty()) moments_.push_back(measuring.Pop());
}

void Sample::Shuffle(size_t rows) {
  std::vector<uint64_t> hashes(rows, 1);
  for (size_t i = 0; i < columns_.size(); ++i) {
    ThreadContext::CheckCancelled();
    AddToHashes(features_[i], columns_[i], hashes);
  }
  order_ = OrderByHash(hashes);
  // Equal rows would otherwise stay together. std::shuffle differs between libraries.
  std::mt19937_64 chance(rows);
  for (size_t left = rows; left > 1; --left) std::swap(order_[left - 1], order_[chance() % left]);
}

Json Sample::Describe() const {
  Json described = Json::array();
  for (size_t i = 0; i < feature_count_; ++i) {
    const Feature& feature = features_[i];
    Json& row = described.emplace_back(Json{{"input", feature.name}, {"null_count", columns_[i].nulls}});
    if (feature.role == FeatureRole::kVector || feature.role == FeatureRole::kSparse) {
      row["dimension"] = feature.width();
    } else if (feature.role != FeatureRole::kNumber) {
      row["category_count"] = feature.width() - (feature.categories.Find(kNullCategory) ? 1 : 0);
    } else if (const Moments& moments = moments_[i]; moments.count != 0) {
      row.update({{"min", moments.least},
                  {"max", moments.greatest},
                  {"mean", moments.mean},
                  {"median", MedianOf(columns_[i].numbers, order_)},
                  {"stddev", moments.deviation}});
    }
  }
  return described;
}

std::vector<double> Sample::Labels(bool has_numeric_classes, Fit& fit) {
  Feature& label = features_[feature_count_];
  Column& column = columns_[feature_count_];
  if (column.nulls != 0)
    throw QueryError(fmt::format("The label column '{}' cannot have NULL values.", label.name));
  CheckFinite(label, column);
  if (label.role == FeatureRole::kNumber) return std::move(column.numbers);
  if (label.width() < 2) {
    throw QueryError(
        "Classification model requires at least 2 unique labels and the label column had only 1 unique "
        "label.");
  }
  if (label.width() > limits::kClasses) {
    throw QueryError(
        fmt::format("Classification model currently only supports classification with up to {} "
                    "unique labels and the label column had {} unique labels.",
                    limits::kClasses, label.width()));
  }
  if (has_numeric_classes) SortCategories(label, column, IsLessAsNumber);
  fit.classes = label.categories.texts();
  return {column.ids.begin(), column.ids.end()};
}

// Returns the number of the others.
size_t Sample::MoveHeldOutLast(const Split& split) {
  constexpr size_t kFewestToSplit = 500;
  constexpr size_t kMostHeldOut = 10'000;
  if (split.method == Split::kNone) return rows();
  if (split.method == Split::kAuto)
    return rows() - (rows() < kFewestToSplit ? 0 : std::min(rows() / 5, kMostHeldOut));
  const size_t kept = rows() - std::llround(split.fraction * static_cast<double>(rows()));
  if (split.method == Split::kRandom || (split.method == Split::kSequential && kept == rows())) return kept;
  const std::vector<double>& keys = columns_.back().numbers;
  double threshold = 1;
  if (split.method == Split::kSequential) {
    std::vector<double> sorted = keys;
    std::ranges::nth_element(sorted, sorted.begin() + static_cast<ptrdiff_t>(kept));
    threshold = std::max(threshold, sorted[kept]);
  }
  return rows() -
         std::ranges::stable_partition(order_, [&](uint32_t row) { return keys[row] < threshold; }).size();
}

Examples Sample::Prepare(const Encoding& encoding, const Split& split, bool has_numeric_classes,
                         Fit& fit) && {
  const std::vector<double> labels = has_label_ ? Labels(has_numeric_classes, fit) : std::vector<double>();
  for (size_t i = 0; i < feature_count_; ++i) Settle(features_[i], columns_[i], moments_[i], encoding);
  const size_t kept = MoveHeldOutLast(split);
  if (kept == 0) throw QueryError("The data split leaves no rows to train on.");
  features_.resize(feature_count_);
  fit.features = std::move(features_);
  const std::vector<Column> columns = std::move(columns_);
  const std::span<const uint32_t> training = std::span(order_).first(kept);
  const std::span<const uint32_t> held_out = std::span(order_).subspan(kept);
  Examples examples{EncodeOnAllCores(fit.features, columns, training),
                    EncodeOnAllCores(fit.features, columns, held_out)};
  if (has_label_) {
    Label(examples.training, labels, training);
    Label(examples.held_out, labels, held_out);
  }
  return examples;
}

}  // namespace nq::learning
