#include "jobs/expired_ids.h"

#include <utility>

#include "base/limits.h"
#include "sql/functions/text/fingerprint.h"

namespace nq::jobs {
namespace {

int64_t FingerprintOf(const std::string& project, const std::string& id) {
  return static_cast<int64_t>(sql::Fingerprint64(project + '/' + id));
}

}  // namespace

ExpiredIds::ExpiredIds(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  older_.file = folder / "jobs.expired.previous";
  newer_.file = folder / "jobs.expired";
  for (Generation* generation : {&older_, &newer_}) {
    std::ifstream file(generation->file);
    for (int64_t fingerprint = 0; file >> fingerprint;) generation->fingerprints.insert(fingerprint);
  }
  appended_.open(newer_.file, std::ios::app);
}

void ExpiredIds::Add(const std::string& project, const std::string& id) {
  if (Has(project, id)) return;
  if (newer_.fingerprints.size() >= limits::kExpiredJobIds) Turn();
  const int64_t fingerprint = FingerprintOf(project, id);
  newer_.fingerprints.insert(fingerprint);
  if (newer_.file.empty()) return;
  appended_.clear();  // a full disk may have room again
  appended_ << '\n' << fingerprint << std::flush;
}

bool ExpiredIds::Has(const std::string& project, const std::string& id) const {
  const int64_t fingerprint = FingerprintOf(project, id);
  return newer_.fingerprints.contains(fingerprint) || older_.fingerprints.contains(fingerprint);
}

void ExpiredIds::Clear() {
  Turn();
  Turn();
}

void ExpiredIds::Turn() {
  older_.fingerprints = std::exchange(newer_.fingerprints, {});
  if (newer_.file.empty()) return;
  appended_.close();
  std::error_code too_many_are_remembered;
  std::filesystem::rename(newer_.file, older_.file, too_many_are_remembered);
  appended_.open(newer_.file, std::ios::app);
}

}  // namespace nq::jobs
