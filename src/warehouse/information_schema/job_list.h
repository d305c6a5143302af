#pragma once

#include <string>
#include <vector>

#include "base/json_bag.h"

namespace nq::warehouse {

// What INFORMATION_SCHEMA asks of the layer that runs jobs.
class JobList {
 public:
  virtual ~JobList() = default;

  // The API's Job resources, newest first.
  virtual std::vector<JsonBag> ListJobs(const std::string& project) const = 0;
};

}  // namespace nq::warehouse
