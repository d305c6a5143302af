#include "connectors/gcs/remote_storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "stores/store_errors.h"
#include "stores/uri.h"
#include "types/civil.h"

namespace nq::connectors {
namespace {

stores::ObjectInfo FromResource(const std::string& bucket, const Json& resource) {
  return {stores::GcsName{bucket, RequireString(resource, "name")}.uri(),
          FindInt(resource, "size").value_or(0),
          ParseTimestamp(FindString(resource, "updated").value_or("")).value_or(0), ""};
}

}  // namespace

RemoteStorage::RemoteStorage(std::string address, Patience patience)
    : address_(std::move(address)), patience_(std::move(patience)) {
  if (address_.ends_with('/')) address_.pop_back();
}

std::string RemoteStorage::ObjectUrl(const std::string& uri) const {
  const stores::GcsName name = stores::GcsName::Parse(uri);
  if (name.object.empty()) throw errors::BadUri(uri, "it names no object");
  return fmt::format("{}/storage/v1/b/{}/o/{}", address_, EscapeForUrl(name.bucket),
                     EscapeForUrl(name.object));
}

std::vector<stores::ObjectInfo> RemoteStorage::List(const std::string& prefix) const {
  const stores::GcsName name = stores::GcsName::Parse(prefix);
  const std::string url = fmt::format("{}/storage/v1/b/{}/o?prefix={}", address_, EscapeForUrl(name.bucket),
                                      EscapeForUrl(name.object));
  std::vector<stores::ObjectInfo> found;
  std::string token;
  do {
    const StorageReply reply = Send(
        {.url = token.empty() ? url : url + "&pageToken=" + EscapeForUrl(token), .uri = prefix}, patience_);
    if (reply.status == StorageReply::kNotFound) throw errors::BucketNotFound(prefix + '*');
    const Json page = reply.Parsed();
    for (const Json& item : ArrayOrEmpty(page, "items")) found.push_back(FromResource(name.bucket, item));
    token = FindString(page, "nextPageToken").value_or("");
  } while (!token.empty());
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.uri < b.uri; });
  return found;
}

Json RemoteStorage::Describe(const std::string& uri) const {
  const StorageReply reply = Send({.url = ObjectUrl(uri), .uri = uri}, patience_);
  return reply.status == StorageReply::kNotFound ? Json() : reply.Parsed();
}

std::optional<stores::ObjectInfo> RemoteStorage::Stat(const std::string& uri) const {
  const Json resource = Describe(uri);
  if (resource.is_null()) return std::nullopt;
  return FromResource(stores::GcsName::Parse(uri).bucket, resource);
}

std::shared_ptr<stores::ObjectReader> RemoteStorage::Open(const std::string& uri, bool as_stored) const {
  StorageCall call{.url = ObjectUrl(uri) + "?alt=media", .uri = uri};
  if (as_stored) call.headers.emplace_back("Accept-Encoding: gzip");
  const StorageReply reply = Send(call, patience_);
  if (reply.status == StorageReply::kNotFound) throw errors::UriNotFound(uri);
  return stores::ReaderOf(reply.Bytes());
}

StorageReply RemoteStorage::Upload(const std::string& uri, FileRange bytes,
                                   stores::IfExists if_exists) const {
  const stores::GcsName name = stores::GcsName::Parse(uri);
  const std::string url = fmt::format("{}/upload/storage/v1/b/{}/o?uploadType=media&name={}{}", address_,
                                      EscapeForUrl(name.bucket), EscapeForUrl(name.object),
                                      if_exists == stores::IfExists::kFail ? "&ifGenerationMatch=0" : "");
  StorageReply reply = Send({"POST", url, uri, {"Content-Type: application/octet-stream"}, bytes}, patience_);
  if (reply.status == StorageReply::kNotFound) throw errors::UriNotFound(uri);
  if (reply.status != StorageReply::kPreconditionFailed) reply.Bytes();
  return reply;
}

void RemoteStorage::Patch(const std::string& uri, const std::string& settings) const {
  TempFile body;
  body.Append(settings);
  Send({"PATCH", ObjectUrl(uri), uri, {"Content-Type: application/json"}, {&body, 0, body.size()}}, patience_)
      .Bytes();
}

void RemoteStorage::Delete(const std::string& uri) const {
  const StorageReply reply = Send({"DELETE", ObjectUrl(uri), uri}, patience_);
  if (reply.status != StorageReply::kNotFound) reply.Bytes();
}

}  // namespace nq::connectors
