#pragma once

#include <optional>
#include <string>

#include "base/context.h"
#include "base/json_bag.h"
#include "warehouse/services.h"

namespace nq::warehouse {

// Stores or removes a document that belongs to no resource of BigQuery's, such as the metadata of a file.
void StoreNote(Services& services, const Context& context, const std::string& key,
               const std::optional<JsonBag>& note);

}  // namespace nq::warehouse
