#pragma once

#include <memory>
#include <utility>
#include "base/context.h"

namespace nq {

// While it lives, the context is this thread's. That is how a kernel, which the engine calls on a thread of
// its own, finds the query that it serves. The context may be null.
class ThreadContext {
 public:
  explicit ThreadContext(std::shared_ptr<const Context> context)
      : context_(std::move(context)), outer_(std::exchange(current_, this)) {}
  ~ThreadContext() { current_ = outer_; }
  ThreadContext(const ThreadContext&) = delete;
  ThreadContext& operator=(const ThreadContext&) = delete;

  static std::shared_ptr<const Context> Get() { return current_ == nullptr ? nullptr : current_->context_; }
  static bool Cancelled() {
    return current_ != nullptr && current_->context_ && current_->context_->cancel->cancelled();
  }
  // Throws the `stopped` error once cancelled. Quick enough for every row.
  static void CheckCancelled() {
    if (Cancelled()) current_->context_->cancel->Check();
  }

 private:
  static constinit inline thread_local const ThreadContext* current_ = nullptr;
  std::shared_ptr<const Context> context_;
  const ThreadContext* outer_;
};

}  // namespace nq
