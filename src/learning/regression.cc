#include "learning/regression.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/thread_context.h"
#include "platform/clock.h"

namespace nq::learning {
namespace {

Matrix ScoresBy(const Block& block, const Matrix& weights, const std::vector<double>& intercepts) {
  Matrix scores = Product(block, weights);
  for (size_t k = 0; k < intercepts.size(); ++k) {
    for (double& score : scores.column(k)) score += intercepts[k];
  }
  return scores;
}

double Sum(std::span<const double> numbers) {
  double sum = 0;
  for (const double number : numbers) sum += number;
  return sum;
}

// Weights and intercepts, or a gradient.
struct Point {
  Matrix weights;
  std::vector<double> intercepts;
};

class Objective {
 public:
  Objective(const Descent& settings, bool classifies) : settings_(settings), classifies_(classifies) {}

  // The mean squared error, or the mean log loss.
  double Loss(const Blocks& blocks, const Point& point) const {
    double sum = 0;
    for (const Block& block : blocks) {
      const Matrix scores = ScoresBy(block, point.weights, point.intercepts);
      for (size_t row = 0; row < block.rows(); ++row)
        sum += WeightOf(block.labels[row]) * RowLoss(scores, row, block.labels[row]);
    }
    return sum / static_cast<double>(RowCount(blocks));
  }

  // What regularization adds to that.
  double Penalty(const Point& point, double rows) const {
    double sum = 0;
    for (const double w : point.weights.cells())
      sum += (settings_.l1 * std::abs(w)) + (settings_.l2 * w * w / 2);
    return (classifies_ ? 1 : 2) * sum / rows;
  }

  // Of the sum of the rows' losses.
  Point Gradient(const Blocks& blocks, const Point& point) const {
    Point gradient{{point.weights.rows(), point.weights.columns()},
                   std::vector<double>(point.intercepts.size())};
    for (const Block& block : blocks) {
      const Matrix errors = Errors(block, ScoresBy(block, point.weights, point.intercepts));
      AddTransposedProduct(block, errors, gradient.weights);
      for (size_t k = 0; k < errors.columns() && settings_.fits_intercept; ++k)
        gradient.intercepts[k] += Sum(errors.column(k));
    }
    return gradient;
  }

  // L1 moves each weight towards zero, and no further.
  Point Step(Point point, const Point& gradient, double size) const {
    const std::span<double> weights = point.weights.cells();
    for (size_t i = 0; i < weights.size(); ++i) {
      const double moved = weights[i] - (size * (gradient.weights.cells()[i] + (settings_.l2 * weights[i])));
      weights[i] = moved - std::clamp(moved, -size * settings_.l1, size * settings_.l1);
    }
    for (size_t k = 0; k < point.intercepts.size(); ++k) point.intercepts[k] -= size * gradient.intercepts[k];
    return point;
  }

 private:
  double WeightOf(double label) const {
    return settings_.class_weights.empty() ? 1 : settings_.class_weights[static_cast<size_t>(label)];
  }

  double RowLoss(const Matrix& scores, size_t row, double label) const {
    const double first = scores(row, 0);
    if (!classifies_) return (first - label) * (first - label);
    if (scores.columns() == 1)
      return std::max(first, 0.0) + std::log1p(std::exp(-std::abs(first))) - (label * first);
    double greatest = first;
    for (size_t k = 1; k < scores.columns(); ++k) greatest = std::max(greatest, scores(row, k));
    double sum = 0;
    for (size_t k = 0; k < scores.columns(); ++k) sum += std::exp(scores(row, k) - greatest);
    return greatest + std::log(sum) - scores(row, static_cast<size_t>(label));
  }

  Matrix Errors(const Block& block, Matrix scores) const {
    const Matrix probabilities = classifies_ ? Probabilities(scores) : Matrix();
    for (size_t k = 0; k < scores.columns(); ++k) {
      const size_t of_class = scores.columns() == 1 ? 1 : k;
      for (size_t row = 0; row < block.rows(); ++row) {
        const double label = block.labels[row];
        scores(row, k) = classifies_ ? WeightOf(label) * (probabilities(row, of_class) -
                                                          (static_cast<size_t>(label) == of_class ? 1 : 0))
                                     : scores(row, k) - label;
      }
    }
    return scores;
  }

  const Descent& settings_;
  bool classifies_;
};

struct Trial {
  Point point;
  double rate = 0;
  double loss = INFINITY;
  double total = INFINITY;  // with the penalty
};

// The best of twice the rate, the rate, its half and its quarter; and of smaller ones, until one improves.
Trial SearchRate(const Trial& last, const std::function<Trial(double rate)>& attempt) {
  constexpr int kUsualTries = 4;
  constexpr int kMostTries = 200;
  Trial best;
  for (int i = 0; i < kUsualTries || (i < kMostTries && !(best.total <= last.total)); ++i) {
    if (Trial trial = attempt(std::ldexp(last.rate, 1 - i)); trial.total < best.total)
      best = std::move(trial);
  }
  return best;
}

// The normal equations, with features and labels centred if there is an intercept.
struct NormalEquations {
  NormalEquations(const Blocks& blocks, const Descent& settings, size_t width)
      : blocks(blocks),
        l2(settings.l2),
        rows(static_cast<double>(RowCount(blocks))),
        means(width, 1),
        right(width, 1) {
    for (const Block& block : blocks) mean_label += settings.fits_intercept ? Sum(block.labels) / rows : 0;
    for (const Block& block : blocks) {
      Matrix factors(block.rows(), 1);
      for (size_t row = 0; row < block.rows(); ++row) factors(row, 0) = block.labels[row] - mean_label;
      AddTransposedProduct(block, factors, right);
      std::ranges::fill(factors.cells(), settings.fits_intercept ? 1 / rows : 0);
      AddTransposedProduct(block, factors, means);
    }
  }

  // By the pseudo-inverse. The equations are scaled first, or a feature in large units would hide the others.
  Matrix SolveDirectly() const {
    const size_t width = means.rows();
    Matrix left = Gram(blocks, width);
    std::vector<double> scales(width);
    for (size_t i = 0; i < width; ++i)
      scales[i] = i < blocks[0].dense.columns() && left(i, i) > 0 ? std::sqrt(rows / left(i, i)) : 1;
    double reach = 0;
    for (size_t j = 0; j < width; ++j) {
      reach = std::max(reach, left(j, j) * scales[j] * scales[j]);
      left(j, j) += l2;
      for (size_t i = 0; i < width; ++i)
        left(i, j) = (left(i, j) - (rows * means(i, 0) * means(j, 0))) * scales[i] * scales[j];
    }
    const Spectrum spectrum = Decompose(left);
    const double noise = reach * static_cast<double>(width) * DBL_EPSILON * 64;
    Matrix solution(width, 1);
    for (size_t k = 0; k < width && spectrum.values[k] > noise; ++k) {
      double along = 0;
      for (size_t i = 0; i < width; ++i) along += spectrum.vectors(i, k) * scales[i] * right(i, 0);
      for (size_t i = 0; i < width; ++i)
        solution(i, 0) += spectrum.vectors(i, k) * scales[i] * along / spectrum.values[k];
    }
    return solution;
  }

  Matrix Apply(const Matrix& vector) const {
    Matrix product(vector.rows(), 1);
    const std::vector<double> shift = {-Dot(means.cells(), vector.cells())};
    for (const Block& block : blocks) AddTransposedProduct(block, ScoresBy(block, vector, shift), product);
    for (size_t i = 0; i < vector.rows(); ++i) product(i, 0) += l2 * vector(i, 0);
    return product;
  }

  // By conjugate gradients, which need no square matrix.
  Matrix SolveInSteps() const {
    Matrix solution(means.rows(), 1);
    Matrix residual = right;
    Matrix direction = right;
    double size = Dot(residual.cells(), residual.cells());
    const double enough = size * 1e-22;
    for (size_t step = 0; step < 10 * means.rows() && size > enough; ++step) {
      const Matrix applied = Apply(direction);
      const double length = size / Dot(direction.cells(), applied.cells());
      for (size_t i = 0; i < means.rows(); ++i) {
        solution(i, 0) += length * direction(i, 0);
        residual(i, 0) -= length * applied(i, 0);
      }
      const double before = std::exchange(size, Dot(residual.cells(), residual.cells()));
      for (size_t i = 0; i < means.rows(); ++i)
        direction(i, 0) = residual(i, 0) + (size / before * direction(i, 0));
    }
    return solution;
  }

  const Blocks& blocks;
  double l2;
  double rows;
  double mean_label = 0;
  Matrix means;
  Matrix right;
};

// A row of ML.TRAINING_INFO.
Json Iteration(int64_t index, double loss, std::optional<double> held_out_loss, int64_t start_ms) {
  if (!std::isfinite(loss) || !std::isfinite(held_out_loss.value_or(0)))
    throw QueryError("The training loss is not finite. Lower the learning rate, or scale the label down.");
  Json row = {
      {"training_run", 0}, {"iteration", index}, {"loss", loss}, {"duration_ms", NowMillis() - start_ms}};
  if (held_out_loss) row["eval_loss"] = *held_out_loss;
  return row;
}

std::optional<double> HeldOutLoss(const Objective& objective, const Examples& examples, const Point& point) {
  return examples.held_out.empty() ? std::nullopt : std::optional(objective.Loss(examples.held_out, point));
}

// What each feature adds to one score of the row.
Items Attributions(const Block& block, size_t row, const Fit& fit, const std::vector<size_t>& offsets,
                   size_t score, double sign) {
  Items items;
  for (size_t i = 0; i < fit.features.size(); ++i) {
    const size_t end = offsets[i] + fit.features[i].width();
    double sum = 0;
    for (size_t j = offsets[i]; j < end && fit.features[i].is_dense(); ++j)
      sum += block.dense(row, j) * fit.weights(j, score);
    for (const auto [index, value] : block.sparse(row))
      sum += index >= offsets[i] && index < end ? value * fit.weights(index, score) : 0;
    items.push_back({fit.features[i].name, (sign * sum) + 0.0});
  }
  return items;
}

void SortByMagnitude(Items& items) {
  std::ranges::stable_sort(items, std::greater(), [](const Item& item) {
    return std::isnan(item.number) ? INFINITY : std::abs(item.number);
  });
}

}  // namespace

Json SolveLeastSquares(const Examples& examples, const Descent& settings, Fit& fit) {
  constexpr size_t kMostToDecompose = 500;
  const int64_t start_ms = NowMillis();
  fit.Allot(1);
  const NormalEquations equations(examples.training, settings, fit.width());
  if (fit.width() != 0)
    fit.weights = fit.width() <= kMostToDecompose ? equations.SolveDirectly() : equations.SolveInSteps();
  fit.intercepts = {equations.mean_label - Dot(equations.means.cells(), fit.weights.cells())};
  const Objective objective(settings, /*classifies=*/false);
  const Point point{fit.weights, fit.intercepts};
  return Json::array({Iteration(0, objective.Loss(examples.training, point),
                                HeldOutLoss(objective, examples, point), start_ms)});
}

Json Descend(const Examples& examples, const Descent& settings, Fit& fit) {
  fit.Allot(fit.classes.size() > 2 ? fit.classes.size() : 1);
  const Objective objective(settings, !fit.classes.empty());
  const auto rows = static_cast<double>(RowCount(examples.training));
  const auto measure = [&](Point point, double rate) {
    const double loss = objective.Loss(examples.training, point);
    const double total = loss + objective.Penalty(point, rows);
    return Trial{std::move(point), rate, loss, total};
  };
  Trial last = measure({fit.weights, std::vector<double>(fit.weights.columns())}, settings.rate);
  double watched = HeldOutLoss(objective, examples, last.point).value_or(last.loss);
  Json iterations = Json::array();
  for (int64_t i = 0; i < settings.stopping.most_iterations; ++i) {
    const int64_t start_ms = NowMillis();
    const Point gradient = objective.Gradient(examples.training, last.point);
    const auto attempt = [&](double rate) {
      return measure(objective.Step(last.point, gradient, rate / rows), rate);
    };
    last = settings.searches_rate ? SearchRate(last, attempt) : attempt(last.rate);
    const std::optional<double> held_out =
        std::isfinite(last.loss) ? HeldOutLoss(objective, examples, last.point) : std::nullopt;
    iterations.emplace_back(Iteration(i, last.loss, held_out, start_ms))["learning_rate"] = last.rate;
    const double before = std::exchange(watched, held_out.value_or(last.loss));
    if (settings.stopping.IsDone(before, watched)) break;
  }
  fit.weights = std::move(last.point.weights);
  fit.intercepts = std::move(last.point.intercepts);
  return iterations;
}

std::vector<double> BalancedWeights(const Blocks& blocks, size_t classes) {
  std::vector<double> weights(classes);
  for (const Block& block : blocks) {
    for (const double label : block.labels) ++weights[static_cast<size_t>(label)];
  }
  const double share = static_cast<double>(RowCount(blocks)) / static_cast<double>(classes);
  for (double& weight : weights) weight = share / std::max(weight, 1.0);
  return weights;
}

Matrix Scores(const Block& block, const Fit& fit) { return ScoresBy(block, fit.weights, fit.intercepts); }

Matrix Probabilities(const Matrix& scores) {
  Matrix probabilities(scores.rows(), std::max<size_t>(scores.columns(), 2));
  for (size_t row = 0; row < scores.rows(); ++row) {
    if (scores.columns() == 1) {
      probabilities(row, 1) = 1 / (1 + std::exp(-scores(row, 0)));
      probabilities(row, 0) = 1 - probabilities(row, 1);
      continue;
    }
    double greatest = scores(row, 0);
    for (size_t k = 1; k < scores.columns(); ++k) greatest = std::max(greatest, scores(row, k));
    double sum = 0;
    for (size_t k = 0; k < scores.columns(); ++k)
      sum += probabilities(row, k) = std::exp(scores(row, k) - greatest);
    for (size_t k = 0; k < scores.columns(); ++k) probabilities(row, k) /= sum;
  }
  return probabilities;
}

size_t PredictedClass(const Matrix& probabilities, size_t row, double threshold) {
  if (std::isnan(probabilities(row, 0)))
    throw QueryError("A row cannot be classified, as a feature is NaN or infinite.");
  if (probabilities.columns() == 2) return probabilities(row, 1) > threshold ? 1 : 0;
  size_t best = 0;
  for (size_t k = 1; k < probabilities.columns(); ++k)
    best = probabilities(row, k) > probabilities(row, best) ? k : best;
  return best;
}

std::vector<Items> Classify(const Block& block, const Fit& fit, double threshold) {
  const Matrix probabilities = Probabilities(Scores(block, fit));
  std::vector<Items> rows(block.rows());
  for (size_t row = 0; row < rows.size(); ++row) {
    Items& items = rows[row];
    items.reserve(fit.classes.size() + 1);
    items.push_back({fit.classes[PredictedClass(probabilities, row, threshold)]});
    for (size_t k = fit.classes.size(); k-- > 0;) items.push_back({fit.classes[k], probabilities(row, k)});
    if (fit.classes.size() > 2)
      std::ranges::stable_sort(items.begin() + 1, items.end(), std::greater(), &Item::number);
  }
  return rows;
}

std::vector<Items> Explain(const Block& block, const Fit& fit, double threshold, size_t most_features) {
  const Matrix scores = Scores(block, fit);
  const Matrix probabilities = Probabilities(scores);
  const std::vector<size_t> offsets = OffsetsOf(fit.features);
  std::vector<Items> rows;
  for (size_t row = 0; row < block.rows(); ++row) {
    const size_t predicted = fit.classes.empty() ? 0 : PredictedClass(probabilities, row, threshold);
    const size_t score = scores.columns() == 1 ? 0 : predicted;
    const double sign = fit.classes.size() == 2 && predicted == 0 ? -1 : 1;
    Items items = Attributions(block, row, fit, offsets, score, sign);
    SortByMagnitude(items);
    items.resize(std::min(items.size(), most_features));
    items.insert(items.begin(),
                 {fit.classes.empty() ? Item() : Item{fit.classes[predicted], probabilities(row, predicted)},
                  {"", sign * fit.intercepts[score]},
                  {"", sign * scores(row, score)}});
    rows.push_back(std::move(items));
  }
  return rows;
}

Items ExplainGlobally(const Blocks& blocks, const Fit& fit) {
  const std::vector<size_t> offsets = OffsetsOf(fit.features);
  const auto count = static_cast<double>(RowCount(blocks) * fit.weights.columns());
  Items means;
  for (const Feature& feature : fit.features) means.push_back({feature.name});
  for (const Block& block : blocks) {
    ThreadContext::CheckCancelled();
    for (size_t row = 0; row < block.rows(); ++row) {
      for (size_t score = 0; score < fit.weights.columns(); ++score) {
        const Items items = Attributions(block, row, fit, offsets, score, 1);
        for (size_t i = 0; i < items.size(); ++i) means[i].number += std::abs(items[i].number) / count;
      }
    }
  }
  SortByMagnitude(means);
  return means;
}

}  // namespace nq::learning
