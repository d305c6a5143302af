#include "sql/functions/numbered.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "base/thread_context.h"

namespace nq::sql {
namespace {

struct NumberedObjects {
  std::mutex mutex;
  int64_t count = 0;
  std::map<int64_t, std::weak_ptr<void>> by_number;
};

}  // namespace

int64_t NumberFor(const Context& context, const std::shared_ptr<void>& object) {
  auto& objects = context.state->Of<NumberedObjects>();
  const std::lock_guard lock(objects.mutex);
  // A script's statements share the context.
  while (!objects.by_number.empty() && objects.by_number.rbegin()->second.expired())
    objects.by_number.erase(objects.by_number.rbegin()->first);
  objects.by_number[++objects.count] = object;
  return objects.count;
}

std::shared_ptr<void> FindNumbered(int64_t number) {
  auto& objects = ThreadContext::Get()->state->Of<NumberedObjects>();
  const std::lock_guard lock(objects.mutex);
  if (std::shared_ptr<void> object = objects.by_number[number].lock()) return object;
  throw Internal("a query outlived an object that it refers to");
}

}  // namespace nq::sql
