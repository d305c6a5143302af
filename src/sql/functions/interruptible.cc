#include "sql/functions/interruptible.h"

#include <future>
#include <thread>

namespace nq::sql {

void RunAside(std::function<void()> task) {
  constexpr std::chrono::milliseconds kPollInterval{20};
  std::packaged_task<void()> work([task = std::move(task), context = ThreadContext::Get()] {
    const ThreadContext running(context);
    task();
  });
  std::future<void> done = work.get_future();
  std::thread(std::move(work)).detach();
  while (done.wait_for(kPollInterval) != std::future_status::ready) ThreadContext::CheckCancelled();
  done.get();
}

}  // namespace nq::sql
