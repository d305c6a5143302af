#pragma once

#include <memory>

#include "stores/object.h"

namespace nq::connectors {

class Folders;

// Writes local files under hidden names, and renames them on Commit().
std::unique_ptr<stores::ObjectWriter> NewStagedFiles(const Folders& folders, stores::IfExists if_exists);

// Takes back what the writers of killed processes had done, and removes their hidden files.
void SettleAbandonedFiles(const Folders& folders);

}  // namespace nq::connectors
