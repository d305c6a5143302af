#include "catalog/receipt.h"

#include <algorithm>

#include "base/json_fields.h"

namespace nq::catalog {
namespace {

constexpr const char* kKeyPrefix = "receipts/";

}  // namespace

Receipt::Receipt(ReceiptSlots& slots, const Context& context, const std::string& text)
    : slots_(slots), context_(context) {
  const std::lock_guard lock(slots.mutex_);
  while (!slots.taken_.insert(slot_).second) ++slot_;
  DueUnder(context).emplace(kKeyPrefix + std::to_string(slot_), JsonBag().With("text", text));
}

Receipt::~Receipt() {
  DueUnder(context_).reset();
  const std::lock_guard lock(slots_.mutex_);
  slots_.taken_.erase(slot_);
}

bool Receipt::IsStored(const Snapshot& snapshot, const std::string& text) {
  const auto stored = snapshot.ListDocuments(kKeyPrefix);
  return std::any_of(stored.begin(), stored.end(),
                     [&](const auto& entry) { return FindString(entry.second.json(), "text") == text; });
}

}  // namespace nq::catalog
