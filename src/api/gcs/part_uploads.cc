#include "api/gcs/part_uploads.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/limits.h"
#include "platform/chance.h"
#include "platform/clock.h"

namespace nq::api::gcs {

std::string PartUploads::Begin(const ObjectName& name, JsonBag settings) {
  const std::lock_guard lock(mutex_);
  const int64_t oldest = SystemMicros() - std::chrono::microseconds(limits::kUploadLifetime).count();
  std::erase_if(open_, [oldest](const auto& upload) { return upload.second.began_micros < oldest; });
  if (open_.size() >= limits::kOpenUploads)
    throw Invalid(fmt::format("At most {} multipart uploads may be open.", limits::kOpenUploads));
  return open_.emplace(RandomHex(32), Open{name, std::move(settings), SystemMicros()}).first->first;
}

void PartUploads::AddPart(const std::string& id, const ObjectName& name, int64_t number,
                          std::shared_ptr<const TempFile> data) {
  // Google's limit: parts of an upload
  constexpr int64_t kMostParts = 10'000;
  if (number < 1 || number > kMostParts)
    throw Invalid(fmt::format("partNumber must be from 1 to {}.", kMostParts));
  const std::lock_guard lock(mutex_);
  Find(id, name).parts[number] = std::move(data);
}

PartUploads::Whole PartUploads::Assemble(const std::string& id, const ObjectName& name,
                                         std::string_view completion) {
  const RE2 part_number(R"(<PartNumber>\s*(\d{1,9})\s*</PartNumber>)");
  const std::lock_guard lock(mutex_);
  const Open& upload = Find(id, name);
  Whole whole{upload.settings};
  for (int64_t last = 0, number = 0; RE2::FindAndConsume(&completion, part_number, &number); last = number) {
    const auto part = upload.parts.find(number);
    if (number <= last || part == upload.parts.end())
      throw Invalid(fmt::format("Part {} is out of order, or was not uploaded.", number));
    whole.parts.push_back(stores::ReaderOf(part->second));
  }
  if (whole.parts.empty()) throw Invalid("The request lists no parts.");
  return whole;
}

void PartUploads::End(const std::string& id, const ObjectName& name) {
  const std::lock_guard lock(mutex_);
  Find(id, name);
  open_.erase(id);
}

PartUploads::Open& PartUploads::Find(const std::string& id, const ObjectName& name) {
  const auto found = open_.find(id);
  if (found == open_.end() || found->second.name.bucket != name.bucket ||
      found->second.name.name != name.name)
    throw Error(Reason::kNotFound, "The requested upload was not found.");
  return found->second;
}

}  // namespace nq::api::gcs
