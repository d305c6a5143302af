#pragma once

#include <string>
#include <vector>

#include "base/json_bag.h"

namespace nq::warehouse {

// What INFORMATION_SCHEMA asks of the layer that runs jobs.
class JobList {
 public:
  virtual ~JobList() = default;

  virtual bool IsSessionOpen(const std::string& id) const = 0;
  // The API's Job resources, newest first. An empty project stands for all.
  virtual std::vector<JsonBag> ListJobs(const std::string& project) const = 0;
};

}  // namespace nq::warehouse
