#pragma once

#include <utility>
#include <vector>

namespace nq {

// One of these at namespace scope adds its entry to the list of that type before main() starts, so that a new
// store, format or destination changes no file but its own. The order of the list is not defined.
template <typename Entry>
class Registered {
 public:
  explicit Registered(Entry entry) { List().push_back(std::move(entry)); }

  static const std::vector<Entry>& All() { return List(); }

 private:
  static std::vector<Entry>& List() {
    static std::vector<Entry> entries;
    return entries;
  }
};

}  // namespace nq
