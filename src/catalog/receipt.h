#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/context.h"
#include "base/json_bag.h"
#include "catalog/snapshot.h"

namespace nq::catalog {

// The keys that receipts are stored under. They are used again, so what is stored stays bounded. Thread-safe.
class ReceiptSlots {
 private:
  friend class Receipt;

  std::mutex mutex_;
  std::set<size_t> taken_;
};

// Proof, after a crash, that a request got as far as its commit. While this lives, every durable commit
// under the context, or a copy of it, stores the text too. A later receipt may then take its place.
class Receipt {
 public:
  Receipt(ReceiptSlots& slots, const Context& context, const std::string& text);
  ~Receipt();
  Receipt(const Receipt&) = delete;
  Receipt& operator=(const Receipt&) = delete;

  // Whether the catalog had the text when it was loaded.
  static bool IsStored(const Snapshot& snapshot, const std::string& text);

  // The key and document that a commit under the context must store.
  using Due = std::optional<std::pair<std::string, JsonBag>>;
  static Due& DueUnder(const Context& context) { return context.state->Of<Due>(); }

 private:
  ReceiptSlots& slots_;
  const Context context_;
  size_t slot_ = 0;
};

}  // namespace nq::catalog
