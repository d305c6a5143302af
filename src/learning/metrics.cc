#include "learning/metrics.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "learning/features.h"
#include "learning/limits.h"
#include "learning/regression.h"

namespace nq::learning {
namespace {

Items AsItems(std::initializer_list<double> numbers) {
  Items items;
  for (const double number : numbers) items.push_back({"", number});
  return items;
}

double Variance(const std::vector<double>& numbers) {
  const auto count = static_cast<double>(numbers.size());
  double mean = 0;
  for (const double x : numbers) mean += x / count;
  double sum = 0;
  for (const double x : numbers) sum += (x - mean) * (x - mean);
  return sum / count;
}

// The probabilities that one class is given, in the rows that have it and in the others, ascending.
struct Ranking {
  Ranking(const Blocks& blocks, const std::vector<Matrix>& probabilities, size_t of_class) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      for (size_t row = 0; row < blocks[i].rows(); ++row) {
        (static_cast<size_t>(blocks[i].labels[row]) == of_class ? positives : negatives)
            .push_back(probabilities[i](row, of_class));
      }
    }
    std::ranges::sort(positives);
    std::ranges::sort(negatives);
  }

  double AreaUnderCurve() const {
    double pairs = 0;
    for (const double probability : positives) {
      const auto ties = std::ranges::equal_range(negatives, probability);
      pairs += static_cast<double>(ties.begin() - negatives.begin()) + (static_cast<double>(ties.size()) / 2);
    }
    return pairs / static_cast<double>(positives.size()) / static_cast<double>(negatives.size());
  }

  std::vector<double> positives;
  std::vector<double> negatives;
};

// Throws for a row that has none.
std::vector<Matrix> ProbabilitiesOf(const Blocks& blocks, const Fit& fit) {
  std::vector<Matrix> all;
  for (const Block& block : blocks) {
    all.push_back(Probabilities(Scores(block, fit)));
    for (size_t row = 0; row < block.rows(); ++row) PredictedClass(all.back(), row, 0);
  }
  return all;
}

// A row for each expected class, and a column for each predicted one.
Matrix CountPredictions(const Blocks& blocks, const std::vector<Matrix>& probabilities, size_t classes,
                        double threshold) {
  Matrix counts(classes, probabilities[0].columns());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (size_t row = 0; row < blocks[i].rows(); ++row)
      ++counts(static_cast<size_t>(blocks[i].labels[row]), PredictedClass(probabilities[i], row, threshold));
  }
  return counts;
}

double ExpectedCount(const Matrix& counts, size_t of_class) {
  double sum = 0;
  for (size_t k = 0; k < counts.columns(); ++k) sum += counts(of_class, k);
  return sum;
}

double LogLoss(const Blocks& blocks, const std::vector<Matrix>& probabilities) {
  constexpr double kLeast = 1e-15;
  double sum = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (size_t row = 0; row < blocks[i].rows(); ++row) {
      const auto label = static_cast<size_t>(blocks[i].labels[row]);
      sum -=
          std::log(std::max(label < probabilities[i].columns() ? probabilities[i](row, label) : 0, kLeast));
    }
  }
  return sum / static_cast<double>(RowCount(blocks));
}

double Share(double part, double whole) { return whole == 0 ? 0 : part / whole; }

double CountFrom(const std::vector<double>& ascending, double threshold) {
  return static_cast<double>(ascending.end() - std::ranges::lower_bound(ascending, threshold));
}

std::vector<double> Percentiles(const Ranking& ranking) {
  constexpr size_t kParts = 100;
  std::vector<double> all;
  std::ranges::merge(ranking.positives, ranking.negatives, std::back_inserter(all));
  std::vector<double> percentiles;
  for (size_t i = kParts + 1; i-- > 0;) percentiles.push_back(all[(all.size() - 1) * i / kParts]);
  percentiles.erase(std::ranges::unique(percentiles).begin(), percentiles.end());
  return percentiles;
}

}  // namespace

Blocks EncodeLabelled(const Fit& fit, std::span<const engine::VectorReader> sources, size_t first,
                      size_t rows, std::vector<std::string>& classes) {
  Blocks blocks = Encode(fit.features, sources, first, rows);
  Vocabulary known;
  for (const std::string& name : fit.classes) known.Add(name);
  const engine::VectorReader& labels = sources.back();
  size_t next = first;
  for (Block& block : blocks) {
    for (; block.labels.size() < block.rows(); ++next) {
      if (labels.IsNull(next))
        throw QueryError("The label column of the evaluation data cannot have NULL values.");
      block.labels.push_back(fit.classes.empty() ? labels.Get<double>(next)
                                                 : known.Add(labels.Get<std::string_view>(next)));
    }
    if (known.texts().size() > limits::kEvaluatedLabels)
      throw QueryError("The label column of the evaluation data has more than " +
                       std::to_string(limits::kEvaluatedLabels) + " unique labels.");
  }
  classes = known.texts();
  return blocks;
}

Items RegressionMetrics(const Blocks& blocks, const Fit& fit) {
  std::vector<double> labels;
  std::vector<double> errors;
  const auto count = static_cast<double>(RowCount(blocks));
  double absolute = 0;
  double squared = 0;
  double logarithmic = 0;
  for (const Block& block : blocks) {
    const Matrix scores = Scores(block, fit);
    for (size_t row = 0; row < block.rows(); ++row) {
      const double label = labels.emplace_back(block.labels[row]);
      const double error = errors.emplace_back(scores(row, 0) - label);
      if (!std::isfinite(error)) throw QueryError("The evaluation data cannot have NaN or infinite values.");
      absolute += std::abs(error);
      squared += error * error;
      logarithmic +=
          std::pow(std::log1p(std::max(scores(row, 0), 0.0)) - std::log1p(std::max(label, 0.0)), 2);
    }
  }
  const double spread = Variance(labels);
  const double unexplained = Variance(errors);
  const auto middle = errors.begin() + ((std::ssize(errors) - 1) / 2);
  std::ranges::nth_element(errors, middle, {}, [](double error) { return std::abs(error); });
  return AsItems({absolute / count, squared / count, logarithmic / count, std::abs(*middle),
                  spread == 0 ? NAN : 1 - (squared / count / spread),
                  spread == 0 ? NAN : 1 - (unexplained / spread)});
}

Items ClassifierMetrics(const Blocks& blocks, const Fit& fit, size_t classes, double threshold) {
  const std::vector<Matrix> probabilities = ProbabilitiesOf(blocks, fit);
  const Matrix counts = CountPredictions(blocks, probabilities, classes, threshold);
  const size_t first = fit.classes.size() == 2 ? 1 : 0;
  const auto judged = static_cast<double>(fit.classes.size() - first);
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double area = 0;
  double areas = 0;
  for (size_t k = first; k < fit.classes.size(); ++k) {
    double predicted = 0;
    for (const double count : counts.column(k)) predicted += count;
    precision += Share(counts(k, k), predicted) / judged;
    recall += Share(counts(k, k), ExpectedCount(counts, k)) / judged;
    f1 += Share(2 * counts(k, k), predicted + ExpectedCount(counts, k)) / judged;
    if (const double own = Ranking(blocks, probabilities, k).AreaUnderCurve(); !std::isnan(own)) {
      area += own;
      ++areas;
    }
  }
  double right = 0;
  for (size_t k = 0; k < fit.classes.size(); ++k) right += counts(k, k);
  return AsItems({precision, recall, right / static_cast<double>(RowCount(blocks)), f1,
                  LogLoss(blocks, probabilities), areas == 0 ? NAN : area / areas});
}

Items ConfusionMatrix(const Blocks& blocks, const Fit& fit, const std::vector<std::string>& classes,
                      double threshold) {
  const Matrix counts = CountPredictions(blocks, ProbabilitiesOf(blocks, fit), classes.size(), threshold);
  Items items;
  for (size_t expected = 0; expected < classes.size(); ++expected) {
    if (ExpectedCount(counts, expected) == 0) continue;
    items.push_back({classes[expected]});
    for (size_t k = 0; k < counts.columns(); ++k) items.push_back({"", counts(expected, k)});
  }
  return items;
}

Items RocCurve(const Blocks& blocks, const Fit& fit, std::optional<std::vector<double>> thresholds) {
  const Ranking ranking(blocks, ProbabilitiesOf(blocks, fit), 1);
  const auto positives = static_cast<double>(ranking.positives.size());
  const auto negatives = static_cast<double>(ranking.negatives.size());
  Items items;
  for (const double threshold : thresholds ? *std::move(thresholds) : Percentiles(ranking)) {
    const double hits = CountFrom(ranking.positives, threshold);
    const double alarms = CountFrom(ranking.negatives, threshold);
    std::ranges::move(AsItems({threshold, Share(hits, positives), Share(alarms, negatives), hits, alarms,
                               negatives - alarms, positives - hits}),
                      std::back_inserter(items));
  }
  return items;
}

}  // namespace nq::learning
