#pragma once

#include <filesystem>
#include <memory>

#include "connectors/gcs/remote_storage.h"

namespace nq::connectors {

// Holds the objects in a temporary file, and uploads them on Commit(). Its UndoLog, and a copy of each object
// that it replaces, are in `log_folder` meanwhile.
std::unique_ptr<stores::ObjectWriter> NewRemoteUploads(RemoteStorage storage,
                                                       std::filesystem::path log_folder,
                                                       stores::IfExists if_exists);

// Takes back the uploads to that server of writers that were killed, or could not reach it to do so.
void SettleAbandonedUploads(const std::string& address, const std::filesystem::path& log_folder);

}  // namespace nq::connectors
