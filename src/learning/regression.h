#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/json.h"
#include "learning/algebra.h"
#include "learning/fit.h"
#include "learning/sample.h"

// Linear regression and, where the fit has classes, logistic regression.
namespace nq::learning {

// Between two classes, unless the user says otherwise.
inline constexpr double kEvenThreshold = 0.5;

// The loss that is made least is the sum of the rows' (half the squared error, or the log loss), plus
// l1 |w| + l2 w²/2 over the weights of the encoded features.
struct Descent {
  bool fits_intercept = true;
  double l1 = 0;
  double l2 = 0;
  double rate = 0.1;
  bool searches_rate = true;
  Stopping stopping;
  std::vector<double> class_weights;  // empty if all are 1
};

// Both return the rows of ML.TRAINING_INFO. Where features depend on each other, as one-hot ones do, the
// first gives the solution of least norm.
Json SolveLeastSquares(const Examples& examples, const Descent& settings, Fit& fit);
Json Descend(const Examples& examples, const Descent& settings, Fit& fit);

// The weights that give each class the same sum.
std::vector<double> BalancedWeights(const Blocks& blocks, size_t classes);

// The predictions of a linear model, or the logits of a classifier.
Matrix Scores(const Block& block, const Fit& fit);
// A column for each class.
Matrix Probabilities(const Matrix& scores);
// Of two classes, the second if its probability is above the threshold.
size_t PredictedClass(const Matrix& probabilities, size_t row, double threshold);

// For each row: the predicted class, and then every class with its probability. Of two the positive one is
// first, and of more the likeliest.
std::vector<Items> Classify(const Block& block, const Fit& fit, double threshold);
// For each row: the predicted class with its probability, the baseline, the score, and then the features with
// the largest attributions.
std::vector<Items> Explain(const Block& block, const Fit& fit, double threshold, size_t most_features);
// The features with the means of their absolute attributions, the largest first.
Items ExplainGlobally(const Blocks& blocks, const Fit& fit);

}  // namespace nq::learning
