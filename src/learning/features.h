#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/vector.h"
#include "learning/algebra.h"

// BigQuery's automatic preprocessing: from columns to encoded rows.
namespace nq::learning {

// How a column is encoded, and so its type.
enum class FeatureRole {
  kNumber,      // FLOAT64, standardized
  kVector,      // ARRAY<FLOAT64> of one length, as it is
  kCategory,    // STRING, one-hot
  kCategories,  // ARRAY<STRING>, multi-hot
  kSparse,      // ARRAY<STRUCT<STRING, FLOAT64>>: categories, each with a value
};

// The category of NULL.
inline constexpr std::string_view kNullCategory = "_null_filler";

// Numbers texts in the order in which they come.
class Vocabulary {
 public:
  std::optional<uint32_t> Find(std::string_view text) const;
  uint32_t Add(std::string_view text);
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, uint32_t, Hash, std::equal_to<>> ids_;
  std::vector<std::string> texts_;
};

struct Feature {
  bool is_dense() const { return role == FeatureRole::kNumber || role == FeatureRole::kVector; }
  size_t width() const {
    return role == FeatureRole::kNumber   ? 1
           : role == FeatureRole::kVector ? dimension
                                          : categories.texts().size();
  }

  std::string name;
  FeatureRole role = FeatureRole::kNumber;
  double mean = 0;  // stands for NULL
  // A number is encoded as (x - center) / scale.
  double center = 0;
  double scale = 1;
  size_t dimension = 0;
  Vocabulary categories;
  std::optional<uint32_t> dropped;  // the category that dummy encoding leaves out
};

// Where each feature starts among the encoded ones, and then their number.
std::vector<size_t> OffsetsOf(const std::vector<Feature>& features);

// The values of one feature, before they are encoded.
struct Column {
  // Adds rows for training: the feature learns its categories and its dimension, and NULL is NaN.
  void Observe(const engine::VectorReader& source, size_t rows, Feature& feature);
  // Adds rows for a trained model. A category that it does not know is left out.
  void Read(const engine::VectorReader& source, size_t first, size_t rows, const Feature& feature);

  size_t size() const { return numbers.size() + ids.size() + starts.size(); }

  std::vector<double> numbers;       // by row, or for kSparse by id
  std::vector<uint32_t> ids;         // of categories
  std::vector<size_t> starts = {0};  // of each row's ids, and then their end
  size_t nulls = 0;
  bool is_finite = true;
};

// Encodes the rows of the columns that `order` names, in that order.
Blocks Encode(const std::vector<Feature>& features, std::span<const Column> columns,
              std::span<const uint32_t> order);
// Encodes rows of the engine's, for a trained model.
Blocks Encode(const std::vector<Feature>& features, std::span<const engine::VectorReader> sources,
              size_t first, size_t rows);

// Throws past limits::kValues.
void CheckValueCount(size_t values);

}  // namespace nq::learning
