#pragma once

#include <memory>
#include <string>

#include "base/json.h"
#include "engine/batch.h"
#include "types/schema.h"

// The rows of tables that describe the catalog.
namespace nq::warehouse {

// From "name TYPE, ..."; a name alone is a STRING.
Schema MetadataSchema(const std::string& columns);

// Each row is an object by column name. A member that is absent is NULL, and a TIMESTAMP is in milliseconds.
std::unique_ptr<engine::BatchSource> MetadataRows(const Schema& schema,
                                                  const std::shared_ptr<const Json>& rows);

}  // namespace nq::warehouse
