#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "engine/batch.h"
#include "learning/algebra.h"
#include "learning/features.h"
#include "learning/fit.h"

namespace nq::learning {

struct Encoding {
  bool centers = true;
  bool scales = true;
  bool drops_commonest = false;
};

// Which rows are held out of training.
struct Split {
  enum Method {
    kNone,
    kAuto,
    kRandom,      // `fraction` of them
    kSequential,  // about that fraction: those with the greatest keys, unless the key is zero
    kCustom,      // those whose key is not zero
  };
  Method method = kNone;
  double fraction = 0.2;
};

struct Examples {
  // The rows that a model is judged by.
  const Blocks& evaluation() const { return held_out.empty() ? training : held_out; }

  Blocks training;
  Blocks held_out;
};

struct Moments {
  double mean = 0;
  double deviation = 0;  // of a sample
  double least = INFINITY;
  double greatest = -INFINITY;
  size_t count = 0;
};

// The rows of a training query, in memory. They are put in an order that looks random, and depends only on
// their values, so that the same rows give the same model however they came.
class Sample {
 public:
  // The source's columns are the features, then the label if there is one, then a FLOAT64 key if `has_key`.
  Sample(engine::BatchSource& source, std::vector<Feature> features, std::optional<Feature> label,
         bool has_key);

  size_t rows() const { return order_.size(); }
  // The rows of ML.FEATURE_INFO.
  Json Describe() const;
  // Sets the fit's features and classes, and leaves the sample empty. Throws for data that cannot be learnt
  // from.
  Examples Prepare(const Encoding& encoding, const Split& split, bool has_numeric_classes, Fit& fit) &&;

 private:
  void Shuffle(size_t rows);
  std::vector<double> Labels(bool has_numeric_classes, Fit& fit);
  size_t MoveHeldOutLast(const Split& split);

  std::vector<Feature> features_;  // with the label and the key
  std::vector<Column> columns_;
  std::vector<Moments> moments_;  // of each feature that is a number
  size_t feature_count_;
  bool has_label_;
  std::vector<uint32_t> order_;
};

}  // namespace nq::learning
