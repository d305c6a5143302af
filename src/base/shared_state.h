#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace nq {

// Holds one object of each type that is asked for, so that a higher layer can keep its state in an object of
// a lower one. Thread-safe; the objects see to their own safety.
class SharedState {
 public:
  // The first call for a type makes the object from the arguments.
  template <typename T, typename... Arguments>
  T& Of(const Arguments&... arguments) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<void>& object = objects_[typeid(T)];
    if (!object) object = std::make_shared<T>(arguments...);
    return *static_cast<T*>(object.get());
  }

 private:
  std::recursive_mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> objects_;
};

}  // namespace nq
