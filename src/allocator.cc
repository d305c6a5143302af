// Replaces operator new for the whole process, the engine too. Planning a query makes thousands of small
// objects, and glibc's malloc finds room for them ever more slowly as a long-lived server's heap fragments.
#include <mimalloc-new-delete.h>

#include "base/free_memory.h"

namespace {

const nq::Registered<nq::MemoryKeeper> keeper({[] { mi_collect(/*force=*/true); }});

}  // namespace
