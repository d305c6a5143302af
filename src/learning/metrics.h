#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/vector.h"
#include "learning/algebra.h"
#include "learning/fit.h"

// How well a regression or a classifier does on labelled rows. Each function gives the cells of a table, row
// after row, in the order of BigQuery's columns.
namespace nq::learning {

// Encodes rows whose last column is the label: a FLOAT64, or the STRING of a class. A class that the fit does
// not know is added to `classes`, which starts as the fit's.
Blocks EncodeLabelled(const Fit& fit, std::span<const engine::VectorReader> sources, size_t first,
                      size_t rows, std::vector<std::string>& classes);

Items RegressionMetrics(const Blocks& blocks, const Fit& fit);
// Of more than two classes, these are the means of each against the rest, but for the accuracy.
Items ClassifierMetrics(const Blocks& blocks, const Fit& fit, size_t classes, double threshold);
// A row for each class that some label has.
Items ConfusionMatrix(const Blocks& blocks, const Fit& fit, const std::vector<std::string>& classes,
                      double threshold);
// With no thresholds, they are the percentiles of the probabilities.
Items RocCurve(const Blocks& blocks, const Fit& fit, std::optional<std::vector<double>> thresholds);

}  // namespace nq::learning
