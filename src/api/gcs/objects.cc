#include <fmt/format.h>

#include "api/gcs/download.h"
#include "api/gcs/listing.h"
#include "api/gcs/object.h"
#include "api/uploads.h"
#include "base/json_fields.h"
#include "base/text.h"

namespace nq::api::gcs::objects_routes {
namespace {

// Google's limit: sources of a compose
constexpr size_t kComposeSources = 32;

ObjectName NameFrom(const Request& request) { return {request.Path("bucket"), request.Path("object")}; }

Response Get(const Request& request, Backend& backend) {
  const Object object = Object::Get(request, backend, NameFrom(request));
  if (request.QueryCount("ifGenerationNotMatch") == object.generation() ||
      request.QueryCount("ifMetagenerationNotMatch") == object.metageneration())
    return {.status = 304};
  object.CheckPreconditions(request);
  const Json resource = object.Resource(request);
  const std::string etag = RequireString(resource, "etag");
  if (request.Query("alt") == "media") return Download(request, object, resource, etag);
  return CheckEtag(request, etag).value_or(JsonResponse(resource));
}

Response List(const Request& request, Backend& backend) {
  const auto parameter = [&](const char* name) { return request.Query(name).value_or(""); };
  const ObjectPage page = ListObjects(request, backend,
                                      {.prefix = parameter("prefix"),
                                       .delimiter = parameter("delimiter"),
                                       .glob = parameter("matchGlob"),
                                       .start = parameter("startOffset"),
                                       .end = parameter("endOffset"),
                                       .after = AfterToken(parameter("pageToken")),
                                       .most = request.QueryCount("maxResults"),
                                       .with_placeholders = request.QueryFlag("includeTrailingDelimiter")});
  Json reply = {{"kind", "storage#objects"}};
  if (page.last) reply["nextPageToken"] = HexEncode(*page.last);
  if (!page.prefixes.empty()) reply["prefixes"] = page.prefixes;
  for (const Object& object : page.objects) reply["items"].push_back(object.Resource(request));
  return JsonResponse(reply);
}

Response Insert(const Upload& upload, Backend& backend) {
  const Request& request = upload.start;
  Json resource = upload.metadata;
  if (!FindString(resource, "contentType") && !upload.content_type.empty())
    resource["contentType"] = upload.content_type;
  if (const auto encoding = request.Query("contentEncoding")) resource["contentEncoding"] = *encoding;
  AddStatedHashes(upload.end, resource);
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

Response Move(const Request& request, Backend& backend) {
  return JsonResponse(
      Object::Move(request, backend, NameFrom(request), request.Path("target")).Resource(request));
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

Response RefuseAcls(const Request& /*request*/, Backend& /*backend*/) {
  throw Unsupported("An access control list");
}

const RouteSet kRoutes([](Router& router) {
  const std::string objects = kBucketPath + "/o";
  for (const std::string& list :
       {objects + "/{object}/acl", kBucketPath + "/acl", kBucketPath + "/defaultObjectAcl"})
    router.Add("GET", list, RefuseAcls);
  router.Add("GET", objects, List);
  router.Add("GET", objects + "/{object...}", Get);
  router.Add("GET", "/download" + objects + "/{object...}", Get);
  router.Add("PATCH", objects + "/{object...}", Update);
  router.Add("PUT", objects + "/{object...}", Update);
  router.Add("DELETE", objects + "/{object...}", Delete);
  router.Add("POST", objects + "/{object}/copyTo/b/{target_bucket}/o/{target...}", Copy);
  router.Add("POST", objects + "/{object}/rewriteTo/b/{target_bucket}/o/{target...}", Rewrite);
  router.Add("POST", objects + "/{object}/moveTo/o/{target...}", Move);
  router.Add("POST", objects + "/{object}/compose", Compose);
  AddUploadRoutes(router, "/upload" + objects, Insert);
  AddUploadRoutes(router, "/resumable/upload" + objects, Insert);
});

}  // namespace
}  // namespace nq::api::gcs::objects_routes
