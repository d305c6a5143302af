#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/gcs/object.h"
#include "api/uploads.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"

namespace nq::api::gcs::objects_routes {
namespace {

constexpr int64_t kPageEntries = 1'000;
constexpr size_t kComposeSources = 32;

ObjectName NameFrom(const Request& request) { return {request.Path("bucket"), request.Path("object")}; }

// Bytes [begin, end) of an object.
struct ByteRange {
  int64_t begin;
  int64_t end;
};

// Nothing unless the header asks for one well-formed range, as HTTP says to pass over any other.
std::optional<ByteRange> RangeOf(const std::string& header, int64_t size) {
  const size_t dash = header.find('-');
  if (!header.starts_with("bytes=") || dash == std::string::npos) return std::nullopt;
  const std::string first = header.substr(6, dash - 6);
  const std::string last = header.substr(dash + 1);
  int64_t from = 0;
  int64_t to = size;
  if ((!first.empty() && !absl::SimpleAtoi(first, &from)) ||
      (!last.empty() && !absl::SimpleAtoi(last, &to)) || to < 0) {
    return std::nullopt;
  }
  if (first.empty()) return ByteRange{std::max<int64_t>(size - to, 0), size};
  if (!last.empty() && to < from) return std::nullopt;
  return ByteRange{from, std::min(to, size - 1) + 1};
}

Response Download(const Request& request, const Object& object) {
  const Json resource = object.Resource(request);
  const std::shared_ptr<stores::ObjectReader> bytes = object.Open();
  const auto text = [&](std::string_view key) { return FindString(resource, key).value_or(""); };
  Response response{.content_type = text("contentType")};
  response.headers = {
      {"X-Goog-Generation", text("generation")},
      {"X-Goog-Metageneration", text("metageneration")},
      {"X-Goog-Hash", fmt::format("crc32c={},md5={}", text("crc32c"), text("md5Hash"))},
      {"X-Goog-Stored-Content-Length", text("size")},
      {"X-Goog-Stored-Content-Encoding", FindString(resource, "contentEncoding").value_or("identity")},
      {"X-Goog-Storage-Class", text("storageClass")},
      {"ETag", text("etag")},
      // A stored page must not run as one of this server's own.
      {"Content-Security-Policy", "sandbox"},
      {"X-Content-Type-Options", "nosniff"}};
  for (const auto& [key, header] : {std::pair("contentEncoding", "Content-Encoding"),
                                    {"contentDisposition", "Content-Disposition"},
                                    {"contentLanguage", "Content-Language"},
                                    {"cacheControl", "Cache-Control"}}) {
    if (!text(key).empty()) response.headers.emplace_back(header, text(key));
  }

  ByteRange range{0, bytes->size()};
  if (const std::optional<ByteRange> asked = RangeOf(request.Header("range"), bytes->size())) {
    if (asked->begin >= asked->end) {
      return {.status = 416,
              .content_type = "text/plain",
              .body = "Request range not satisfiable",
              .headers = {{"Content-Range", fmt::format("bytes */{}", bytes->size())}}};
    }
    range = *asked;
    response.status = 206;
    response.headers.emplace_back("Content-Range",
                                  fmt::format("bytes {}-{}/{}", range.begin, range.end - 1, bytes->size()));
  }
  response.stream_length = range.end - range.begin;
  if (response.stream_length == 0) return response;
  response.stream = [bytes, range](int64_t offset) {
    return bytes->Read(range.begin + offset,
                       std::min<size_t>(range.end - range.begin - offset, limits::kMiB));
  };
  return response;
}

Response Get(const Request& request, Backend& backend) {
  const Object object = Object::Get(request, backend, NameFrom(request));
  object.CheckPreconditions(request);
  return request.Query("alt") == "media" ? Download(request, object) : JsonResponse(object.Resource(request));
}

Response List(const Request& request, Backend& backend) {
  const std::string bucket = GetBucket(backend, request.Path("bucket")).name;
  if (request.Query("matchGlob")) throw Unsupported("The parameter matchGlob");
  const auto parameter = [&](const char* name) { return request.Query(name).value_or(""); };
  const std::string prefix = parameter("prefix");
  const std::string delimiter = parameter("delimiter");
  const std::string start = parameter("startOffset");
  const std::string end = parameter("endOffset");
  // The token is the last name or prefix of the page before.
  std::optional<std::string> last = HexDecode(parameter("pageToken"));
  if (!last) throw Invalid("Invalid pageToken");
  int64_t room =
      std::clamp<int64_t>(request.QueryCount("maxResults").value_or(kPageEntries), 1, kPageEntries);

  Json reply = {{"kind", "storage#objects"}};
  for (const stores::ObjectInfo& file : BucketsOf(backend).List(bucket, prefix)) {
    const std::string name = file.uri.substr(fmt::formatted_size("gs://{}/", bucket));
    const size_t cut = delimiter.empty() ? std::string::npos : name.find(delimiter, prefix.size());
    const std::string entry = cut == std::string::npos ? name : name.substr(0, cut + delimiter.size());
    if (entry <= *last || name < start || (!end.empty() && name >= end)) continue;
    if (room-- == 0) {
      reply["nextPageToken"] = HexEncode(*last);
      break;
    }
    if (cut != std::string::npos) reply["prefixes"].push_back(entry);
    if (cut == std::string::npos || (entry == name && request.QueryFlag("includeTrailingDelimiter"))) {
      reply["items"].push_back(Object(backend, {bucket, name}, file).Resource(request));
    }
    last = entry;
  }
  return JsonResponse(reply);
}

Response Insert(const Upload& upload, Backend& backend) {
  const Request& request = upload.start;
  Json resource = upload.metadata;
  if (!FindString(resource, "contentType") && !upload.content_type.empty())
    resource["contentType"] = upload.content_type;
  if (const auto encoding = request.Query("contentEncoding")) resource["contentEncoding"] = *encoding;
  for (const std::string& hash : Split(upload.end.Header("x-goog-hash"), ',')) {
    const std::string_view stated = TrimSpace(hash);
    if (stated.starts_with("crc32c=")) resource["crc32c"] = stated.substr(7);
    if (stated.starts_with("md5=")) resource["md5Hash"] = stated.substr(4);
  }
  const ObjectName name{request.Path("bucket"),
                        request.Query("name").value_or(FindString(resource, "name").value_or(""))};
  return JsonResponse(
      Object::Write(request, backend, name, resource, {stores::ReaderOf(upload.data)}).Resource(request));
}

Json Copied(const Request& request, Backend& backend) {
  const Object source = Object::Get(request, backend, NameFrom(request), "sourceGeneration");
  source.CheckPreconditions(request, "Source");
  Json resource = source.Settings();
  resource.update(request.JsonBody());
  // Clients send back the resource of the object that is being replaced, checksums and all.
  resource.erase("crc32c");
  resource.erase("md5Hash");
  const ObjectName target{request.Path("target_bucket"), request.Path("target")};
  return Object::Write(request, backend, target, resource, {source.Open()}).Resource(request);
}

Response Copy(const Request& request, Backend& backend) { return JsonResponse(Copied(request, backend)); }

Response Rewrite(const Request& request, Backend& backend) {
  const Json resource = Copied(request, backend);
  return JsonResponse({{"kind", "storage#rewriteResponse"},
                       {"totalBytesRewritten", resource["size"]},
                       {"objectSize", resource["size"]},
                       {"done", true},
                       {"resource", resource}});
}

Response Compose(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const Json& sources = ArrayOrEmpty(body, "sourceObjects");
  if (sources.empty() || sources.size() > kComposeSources) {
    throw Invalid(fmt::format("A composition takes 1 to {} source objects", kComposeSources));
  }
  if (FindBool(body, "deleteSourceObjects").value_or(false))
    throw Unsupported("The option deleteSourceObjects");
  std::vector<std::shared_ptr<stores::ObjectReader>> parts;
  for (const Json& source : sources) {
    Request conditions;
    if (const auto generation = FindInt(source, "generation"))
      conditions.query.emplace("generation", std::to_string(*generation));
    if (const auto wanted = FindInt(ObjectOrEmpty(source, "objectPreconditions"), "ifGenerationMatch")) {
      conditions.query.emplace("ifGenerationMatch", std::to_string(*wanted));
    }
    const Object part =
        Object::Get(conditions, backend, {request.Path("bucket"), RequireString(source, "name")});
    part.CheckPreconditions(conditions);
    parts.push_back(part.Open());
  }
  Json resource = ObjectOrEmpty(body, "destination");
  resource.erase("crc32c");
  resource.erase("md5Hash");
  return JsonResponse(Object::Write(request, backend, NameFrom(request), resource, parts).Resource(request));
}

Response Update(const Request& request, Backend& backend) {
  return JsonResponse(
      Object::Update(request, backend, NameFrom(request), request.JsonBody()).Resource(request));
}

Response Delete(const Request& request, Backend& backend) {
  Object::Delete(request, backend, NameFrom(request));
  return NoContent();
}

const RouteSet kRoutes([](Router& router) {
  const std::string objects = kBucketPath + "/o";
  router.Add("GET", objects, List);
  router.Add("GET", objects + "/{object...}", Get);
  router.Add("GET", "/download" + objects + "/{object...}", Get);
  router.Add("PATCH", objects + "/{object...}", Update);
  router.Add("PUT", objects + "/{object...}", Update);
  router.Add("DELETE", objects + "/{object...}", Delete);
  router.Add("POST", objects + "/{object}/copyTo/b/{target_bucket}/o/{target...}", Copy);
  router.Add("POST", objects + "/{object}/rewriteTo/b/{target_bucket}/o/{target...}", Rewrite);
  router.Add("POST", objects + "/{object}/compose", Compose);
  AddUploadRoutes(router, "/upload" + objects, Insert);
});

}  // namespace
}  // namespace nq::api::gcs::objects_routes
