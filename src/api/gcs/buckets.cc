#include <fmt/format.h>

#include "api/gcs/common.h"
#include "api/rest/common.h"
#include "api/server.h"
#include "base/json_fields.h"
#include "base/text.h"

namespace nq::api::gcs::buckets_routes {
namespace {

const std::vector<std::string> kSettable = {
    "location",         "storageClass",     "labels",  "lifecycle", "cors",      "website",
    "iamConfiguration", "softDeletePolicy", "billing", "logging",   "autoclass", "encryption"};

std::string NotesKey(const std::string& bucket) { return "storage/buckets/" + bucket; }

void ValidateBucketName(const std::string& name) {
  const auto is_inner = [](char letter) { return letter == '-' || letter == '_' || letter == '.'; };
  if (name.size() < 3 || name.size() > 222 || is_inner(name.front()) || is_inner(name.back()) ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
    throw Invalid(fmt::format("Invalid bucket name: '{}'", name));
  }
}

Json Settings(const Request& request, const Json& current, const Json& body) {
  if (FindBool(ObjectOrEmpty(body, "versioning"), "enabled").value_or(false))
    throw Unsupported("Object versioning");
  if (FindObject(body, "retentionPolicy") != nullptr) throw Unsupported("A bucket's retentionPolicy");
  return ApplyMembers(request, current, body, kSettable);
}

Json ResourceOf(const Request& request, const Backend& backend, const connectors::BucketInfo& bucket) {
  Json resource = {
      {"kind", "storage#bucket"},
      {"id", bucket.name},
      {"name", bucket.name},
      {"selfLink", fmt::format("{}{}/{}", request.Origin(), kBucketsPath, PercentEncode(bucket.name))},
      {"projectNumber", "0"},
      {"metageneration", "1"},
      {"etag", "CAE="},
      {"location", "US"},
      {"storageClass", "STANDARD"},
      {"timeCreated", Rfc3339(bucket.modified_micros)},
      {"updated", Rfc3339(bucket.modified_micros)}};
  resource.update(ReadNotes(backend, NotesKey(bucket.name)));
  resource["location"] = AsciiUpper(RequireString(resource, "location"));
  return resource;
}

Response Get(const Request& request, Backend& backend) {
  return JsonResponse(ResourceOf(request, backend, GetBucket(backend, request.Path("bucket"))));
}

Response List(const Request& request, Backend& backend) {
  std::vector<connectors::BucketInfo> buckets = BucketsOf(backend).ListBuckets();
  const std::string prefix = request.Query("prefix").value_or("");
  std::erase_if(buckets,
                [&](const connectors::BucketInfo& bucket) { return !bucket.name.starts_with(prefix); });
  std::vector<std::string> names;
  names.reserve(buckets.size());
  for (const connectors::BucketInfo& bucket : buckets) names.push_back(bucket.name);
  Json reply = {{"kind", "storage#buckets"}};
  AddPage(
      request, names, [&](size_t index) { return ResourceOf(request, backend, buckets[index]); }, "items",
      reply);
  return JsonResponse(reply);
}

Response Insert(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const std::string name = RequireString(body, "name");
  ValidateBucketName(name);
  const Json settings = Settings(request, Json::object(), body);
  if (!BucketsOf(backend).CreateBucket(name)) {
    throw Error(Reason::kDuplicate,
                "Your previous request to create the named bucket succeeded and you already own it.");
  }
  WriteNotes(request, backend, NotesKey(name), settings);
  return JsonResponse(ResourceOf(request, backend, GetBucket(backend, name)));
}

Response Update(const Request& request, Backend& backend) {
  const std::string key = NotesKey(GetBucket(backend, request.Path("bucket")).name);
  WriteNotes(request, backend, key, Settings(request, ReadNotes(backend, key), request.JsonBody()));
  return Get(request, backend);
}

Response Delete(const Request& request, Backend& backend) {
  const std::string name = GetBucket(backend, request.Path("bucket")).name;
  if (!BucketsOf(backend).DeleteBucket(name))
    throw Error(Reason::kDuplicate, "The bucket you tried to delete is not empty.");
  WriteNotes(request, backend, NotesKey(name), nullptr);
  return NoContent();
}

const RouteSet kRoutes([](Router& router) {
  router.Add("GET", kBucketsPath, List);
  router.Add("POST", kBucketsPath, Insert);
  router.Add("GET", kBucketPath, Get);
  router.Add("PATCH", kBucketPath, Update);
  router.Add("PUT", kBucketPath, Update);
  router.Add("DELETE", kBucketPath, Delete);
});

}  // namespace
}  // namespace nq::api::gcs::buckets_routes
