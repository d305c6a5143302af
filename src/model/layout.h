#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "model/json_codec.h"
#include "types/schema.h"

namespace nq {

enum class PartitionUnit { kHour, kDay, kMonth, kYear, kIntegers };

std::vector<std::string_view> NamesOf(PartitionUnit unit);  // of the units of time
std::string_view UnitName(PartitionUnit unit);

struct Partitioning {
  bool by_time() const { return unit != PartitionUnit::kIntegers; }

  PartitionUnit unit = PartitionUnit::kDay;
  std::optional<std::string> field;  // nothing for ingestion time
  int64_t start = 0;                 // these three are of a range of integers
  int64_t end = 0;
  int64_t interval = 0;
  std::optional<int64_t> expiration_ms;
};

// How a table's rows are partitioned and clustered.
struct Layout {
  bool has_ingestion_time() const { return partitioning && !partitioning->field; }

  // As BigQuery's messages do: "interval(type:day,field:d)", or "none". The second includes the clustering.
  std::string DescribePartitioning() const;
  std::string Describe() const;

  // These leave out what can change while the rows stay where they are, such as an expiration.
  bool PartitionsLike(const Layout& other) const;
  bool ClustersLike(const Layout& other) const;

  std::optional<Partitioning> partitioning;
  std::vector<std::string> clustering;
  std::optional<bool> requires_filter;
};

// The members timePartitioning, rangePartitioning, clustering and requirePartitionFilter of a table or a job.
void Transcode(JsonCodec& codec, Layout& layout);

// The API has requirePartitionFilter in two places. Whichever of them a change has touched decides.
std::optional<bool> RequiresFilterAfter(const Layout& before, const Json& changed);

// Throws Invalid unless a table with this schema can have the layout.
void Validate(const Layout& layout, const Schema& schema);

}  // namespace nq
