#include "learning/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/thread_context.h"
#include "learning/limits.h"

namespace nq::learning {
namespace {

using engine::ListEntry;
using engine::VectorReader;
using IdOf = std::function<std::optional<uint32_t>(std::string_view)>;

constexpr size_t kBlockRows = 2048;

ListEntry ItemsAt(const VectorReader& lists, size_t row) {
  return lists.IsNull(row) ? ListEntry{0, 0} : lists.Get<ListEntry>(row);
}

std::string_view CategoryAt(const VectorReader& texts, size_t row) {
  return texts.IsNull(row) ? kNullCategory : texts.Get<std::string_view>(row);
}

void AppendNumbers(Column& column, const VectorReader& source, size_t first, size_t count, double missing) {
  // Growing in long strides saves copying, and memory that is only reserved costs nothing.
  constexpr size_t kGrowth = 8;
  const size_t start = column.numbers.size();
  if (start + count > column.numbers.capacity())
    column.numbers.reserve(std::max(start + count, start * kGrowth));
  const auto* numbers = static_cast<const double*>(source.data()) + first;
  column.numbers.insert(column.numbers.end(), numbers, numbers + count);
  for (size_t i = 0; i < count && source.may_have_nulls(); ++i) {
    if (source.IsNull(first + i)) column.numbers[start + i] = missing;
  }
}

void AppendVectors(Column& column, const VectorReader& source, size_t first, size_t rows,
                   const Feature& feature) {
  const VectorReader elements = source.elements();
  for (size_t row = first; row < first + rows; ++row) {
    const auto [offset, length] = ItemsAt(source, row);
    if (length != feature.dimension || length == 0) {
      throw QueryError(fmt::format(
          "The arrays of numbers in column '{}' must all have one length, and none can be NULL or empty. "
          "Found lengths {} and {}.",
          feature.name, feature.dimension, length));
    }
    for (size_t i = offset; i < offset + length; ++i) {
      if (elements.IsNull(i))
        throw QueryError(fmt::format("An array in column '{}' has a NULL element.", feature.name));
    }
    AppendNumbers(column, elements, offset, length, 0);
  }
}

// A category counts once in a row. Where it has values, they are added up.
void AppendCategoryLists(Column& column, const VectorReader& source, size_t first, size_t rows,
                         FeatureRole role, const IdOf& id_of) {
  const bool has_values = role == FeatureRole::kSparse;
  const VectorReader texts = has_values ? source.elements().field(0) : source.elements();
  const VectorReader values = has_values ? source.elements().field(1) : texts;
  std::vector<std::pair<uint32_t, double>> items;
  for (size_t row = first; row < first + rows; ++row) {
    items.clear();
    const auto [offset, length] = ItemsAt(source, row);
    for (size_t i = offset; i < offset + length; ++i) {
      if (const auto id = id_of(CategoryAt(texts, i)))
        items.emplace_back(*id, has_values && !values.IsNull(i) ? values.Get<double>(i) : 0);
    }
    if (const auto id = source.IsNull(row) && !has_values ? id_of(kNullCategory) : std::nullopt)
      items.emplace_back(*id, 0);
    std::ranges::stable_sort(items, {}, &std::pair<uint32_t, double>::first);
    for (const auto& [id, value] : items) {
      if (column.ids.size() == column.starts.back() || column.ids.back() != id) {
        column.ids.push_back(id);
        if (has_values) column.numbers.push_back(0);
      }
      if (has_values) column.numbers.back() += value;
    }
    column.starts.push_back(column.ids.size());
  }
}

void Append(Column& column, const VectorReader& source, size_t first, size_t rows, const Feature& feature,
            double missing, const IdOf& id_of) {
  if (feature.role == FeatureRole::kNumber) return AppendNumbers(column, source, first, rows, missing);
  if (feature.role == FeatureRole::kVector) return AppendVectors(column, source, first, rows, feature);
  if (feature.role != FeatureRole::kCategory)
    return AppendCategoryLists(column, source, first, rows, feature.role, id_of);
  for (size_t row = first; row < first + rows; ++row) {
    if (const auto id = id_of(CategoryAt(source, row))) column.ids.push_back(*id);
    column.starts.push_back(column.ids.size());
  }
}

void EncodeNumbers(const Feature& feature, const Column& column, size_t offset,
                   std::span<const uint32_t> order, Blocks& blocks) {
  const size_t width = feature.width();
  const double center = feature.center;
  const double factor = 1 / feature.scale;
  for (Block& block : blocks) {
    for (size_t i = 0; i < width; ++i) {
      const std::span<double> encoded = block.dense.column(offset + i);
      for (size_t row = 0; row < encoded.size(); ++row)
        encoded[row] = (column.numbers[(order[row] * width) + i] - center) * factor;
    }
    order = order.subspan(block.rows());
  }
}

void EncodeCategories(const std::vector<Feature>& features, std::span<const Column> columns,
                      const std::vector<size_t>& offsets, std::span<const uint32_t> order, Block& block) {
  std::vector<size_t> sparse;
  for (size_t i = 0; i < features.size(); ++i) {
    if (!features[i].is_dense()) sparse.push_back(i);
  }
  for (size_t row = 0; row < order.size() && !sparse.empty(); ++row) {
    for (const size_t i : sparse) {
      const Column& column = columns[i];
      for (size_t at = column.starts[order[row]]; at < column.starts[order[row] + 1]; ++at) {
        if (column.ids[at] != features[i].dropped)
          block.entries.push_back(
              {offsets[i] + column.ids[at], column.numbers.empty() ? 1 : column.numbers[at]});
      }
    }
    block.starts[row + 1] = block.entries.size();
  }
}

}  // namespace

std::optional<uint32_t> Vocabulary::Find(std::string_view text) const {
  const auto found = ids_.find(text);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

uint32_t Vocabulary::Add(std::string_view text) {
  if (const auto id = Find(text)) return *id;
  const auto id = static_cast<uint32_t>(texts_.size());
  ids_.emplace(texts_.emplace_back(text), id);
  return id;
}

std::vector<size_t> OffsetsOf(const std::vector<Feature>& features) {
  std::vector<size_t> offsets(features.size() + 1);
  for (const bool dense : {true, false}) {
    for (size_t i = 0; i < features.size(); ++i) {
      if (features[i].is_dense() != dense) continue;
      offsets[i] = offsets.back();
      offsets.back() += features[i].width();
    }
  }
  return offsets;
}

void Column::Observe(const VectorReader& source, size_t rows, Feature& feature) {
  if (feature.role == FeatureRole::kVector && feature.dimension == 0)
    feature.dimension = ItemsAt(source, 0).length;
  const size_t start = numbers.size();
  Append(*this, source, 0, rows, feature, NAN,
         [&](std::string_view text) { return feature.categories.Add(text); });
  size_t new_nulls = 0;
  for (size_t row = 0; row < rows && source.may_have_nulls(); ++row) new_nulls += source.IsNull(row) ? 1 : 0;
  nulls += new_nulls;
  const auto odd =
      std::ranges::count_if(std::span(numbers).subspan(start), [](double x) { return !std::isfinite(x); });
  is_finite &= static_cast<size_t>(odd) == (feature.role == FeatureRole::kNumber ? new_nulls : 0);
}

void Column::Read(const VectorReader& source, size_t first, size_t rows, const Feature& feature) {
  Append(*this, source, first, rows, feature, feature.mean,
         [&](std::string_view text) { return feature.categories.Find(text); });
}

Blocks Encode(const std::vector<Feature>& features, std::span<const Column> columns,
              std::span<const uint32_t> order) {
  const std::vector<size_t> offsets = OffsetsOf(features);
  size_t numbers = 0;
  for (const Feature& feature : features) numbers += feature.is_dense() ? feature.width() : 0;
  Blocks blocks;
  for (size_t first = 0; first < order.size(); first += kBlockRows) {
    const size_t rows = std::min(kBlockRows, order.size() - first);
    blocks.push_back({.dense = {rows, numbers}, .starts = std::vector<size_t>(rows + 1)});
    EncodeCategories(features, columns, offsets, order.subspan(first, rows), blocks.back());
  }
  for (size_t i = 0; i < features.size(); ++i) {
    ThreadContext::CheckCancelled();
    if (features[i].is_dense()) EncodeNumbers(features[i], columns[i], offsets[i], order, blocks);
  }
  return blocks;
}

Blocks Encode(const std::vector<Feature>& features, std::span<const VectorReader> sources, size_t first,
              size_t rows) {
  CheckValueCount(rows * features.size());
  std::vector<Column> columns(features.size());
  for (size_t i = 0; i < features.size(); ++i) columns[i].Read(sources[i], first, rows, features[i]);
  std::vector<uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  return Encode(features, columns, order);
}

void CheckValueCount(size_t values) {
  if (values <= limits::kValues) return;
  throw Error(Reason::kResourcesExceeded,
              fmt::format("Resources exceeded during query execution: Nearquery trains and evaluates a model "
                          "on at most {} values. Use fewer rows or features.",
                          limits::kValues));
}

}  // namespace nq::learning
