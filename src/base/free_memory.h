#pragma once

#include "base/registered.h"

namespace nq {

// An allocator that keeps what is freed registers how to give it back to the system.
struct MemoryKeeper {
  void (*give_back)();
};

// Stands at the start of work that holds much memory for a while, so that an idle server does not keep it.
struct GivingBackMemory {
  GivingBackMemory() = default;
  GivingBackMemory(const GivingBackMemory&) = delete;
  GivingBackMemory& operator=(const GivingBackMemory&) = delete;
  ~GivingBackMemory() {
    for (const MemoryKeeper& keeper : Registered<MemoryKeeper>::All()) keeper.give_back();
  }
};

}  // namespace nq
