#pragma once

#include <string>
#include <vector>

#include "api/rest/row_page.h"
#include "engine/batch.h"
#include "formats/bytes/row_buffer.h"

namespace nq::api {

// The fields that a page shows, by their positions in the schema.
struct Selection {
  // From "a,b.c", or everything if that is empty. Throws Invalid for an unknown field.
  static std::vector<Selection> Parse(const Schema& schema, const std::string& paths);

  size_t index;
  std::vector<Selection> fields;  // of a record
};

Schema SelectedSchema(const Schema& schema, const std::vector<Selection>& selected);

// Each row as ,{"f":[{"v":...},...]} with its leading comma.
formats::RowBuffer EncodeRows(const engine::Batch& batch, const Schema& schema,
                              const std::vector<Selection>& selected, TimestampFormat timestamps);

}  // namespace nq::api
