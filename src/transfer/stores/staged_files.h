#pragma once

#include <memory>

#include "transfer/stores/object.h"

namespace nq::transfer {

class Folders;

// Writes local files under hidden names, and renames them on Commit().
std::unique_ptr<ObjectWriter> NewStagedFiles(const Folders& folders, IfExists if_exists);

// Takes back what the writers of killed processes had done, and removes their hidden files.
void SettleAbandonedFiles(const Folders& folders);

}  // namespace nq::transfer
