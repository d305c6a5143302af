#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "api/gcs/download.h"
#include "api/gcs/listing.h"
#include "api/gcs/part_uploads.h"
#include "api/paths.h"
#include "api/server.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "warehouse/services.h"

// Cloud Storage's XML API, for objects. Go's client and polars read and write through it.
namespace nq::api::gcs::xml_routes {
namespace {

constexpr std::string_view kMetadataPrefix = "x-goog-meta-";

std::string Element(std::string_view name, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", name,
                     absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

Response Document(std::string_view root, const std::string& elements) {
  const char* space = root == "Error"                  ? ""
                      : root.ends_with("UploadResult") ? " xmlns='http://s3.amazonaws.com/doc/2006-03-01/'"
                                                       : " xmlns='http://doc.s3.amazonaws.com/2006-03-01'";
  return {
      .content_type = "application/xml; charset=UTF-8",
      .body = fmt::format("<?xml version='1.0' encoding='UTF-8'?><{0}{1}>{2}</{0}>", root, space, elements)};
}

ObjectName NameIn(const Request& request) { return {request.Path("bucket"), request.Path("object")}; }

std::string EtagOf(const Json& resource) {
  return '"' + HexEncode(Base64Decode(RequireString(resource, "md5Hash")).value_or("")) + '"';
}

// With its preconditions where the JSON API has them.
Request AsJsonCall(Request request) {
  for (const auto& [header, parameter] :
       {std::pair("x-goog-if-generation-match", "ifGenerationMatch"),
        {"x-goog-if-metageneration-match", "ifMetagenerationMatch"},
        {"x-goog-copy-source-generation", "sourceGeneration"},
        {"x-goog-copy-source-if-generation-match", "ifSourceGenerationMatch"}}) {
    if (const std::string value = request.Header(header); !value.empty())
      request.query.emplace(parameter, value);
  }
  if (request.method == "PUT" && request.Header("if-none-match") == "*")
    request.query.emplace("ifGenerationMatch", "0");
  // Each would make the call one about something else than the bytes.
  for (const char* part :
       {"acl", "billing", "compose", "cors", "encryption", "lifecycle", "location", "logging", "retention",
        "storageClass", "tagging", "versioning", "versions", "websiteConfig"}) {
    // Refuses: in the XML API, `?compose` and the calls for settings, such as `?acl` and `?lifecycle`
    if (request.Query(part)) throw Unsupported(fmt::format("?{} in the XML API", part));
  }
  return request;
}

Json SettingsIn(const Request& request) {
  Json settings = Json::object();
  for (const auto& [header, key] : {std::pair("content-type", "contentType"),
                                    {"content-encoding", "contentEncoding"},
                                    {"content-disposition", "contentDisposition"},
                                    {"content-language", "contentLanguage"},
                                    {"cache-control", "cacheControl"},
                                    {"x-goog-storage-class", "storageClass"}}) {
    if (const std::string value = request.Header(header); !value.empty()) settings[key] = value;
  }
  for (const auto& [header, value] : request.headers) {
    if (header.starts_with(kMetadataPrefix))
      settings["metadata"][header.substr(kMetadataPrefix.size())] = value;
  }
  return settings;
}

Response Hashed(const Json& checksums, Response response) {
  response.headers = {{"ETag", EtagOf(checksums)},
                      {"X-Goog-Hash", fmt::format("crc32c={},md5={}", RequireString(checksums, "crc32c"),
                                                  RequireString(checksums, "md5Hash"))}};
  return response;
}

Response Stored(const Json& resource, Response response) {
  response = Hashed(resource, std::move(response));
  response.headers.emplace_back("X-Goog-Generation", RequireString(resource, "generation"));
  response.headers.emplace_back("X-Goog-Metageneration", "1");
  return response;
}

Response List(const Request& request, Backend& backend) {
  const auto parameter = [&](const char* name) { return request.Query(name).value_or(""); };
  const bool is_second_form = parameter("list-type") == "2";
  const auto spelled = [&](const std::string& name) {
    return parameter("encoding-type") == "url" ? PercentEncode(name) : name;
  };
  const std::string after =
      std::max({AfterToken(parameter("continuation-token")), parameter("start-after"), parameter("marker")});
  const ObjectPage page = ListObjects(request, backend,
                                      {.prefix = parameter("prefix"),
                                       .delimiter = parameter("delimiter"),
                                       .after = after,
                                       .most = request.QueryCount("max-keys")});
  std::string elements = Element("Name", request.Path("bucket")) +
                         Element("Prefix", spelled(parameter("prefix"))) +
                         Element("IsTruncated", page.last ? "true" : "false");
  if (request.Query("encoding-type")) elements += Element("EncodingType", "url");
  if (is_second_form)
    elements += Element("KeyCount", std::to_string(page.objects.size() + page.prefixes.size()));
  if (page.last)
    elements += is_second_form ? Element("NextContinuationToken", HexEncode(*page.last))
                               : Element("NextMarker", spelled(*page.last));
  for (const Object& object : page.objects) {
    const Json resource = object.Resource(request);
    elements += "<Contents>" + Element("Key", spelled(RequireString(resource, "name"))) +
                Element("ETag", EtagOf(resource));
    for (const auto& [name, key] : {std::pair("Generation", "generation"),
                                    {"MetaGeneration", "metageneration"},
                                    {"LastModified", "updated"},
                                    {"Size", "size"}})
      elements += Element(name, RequireString(resource, key));
    elements += "</Contents>";
  }
  for (const std::string& prefix : page.prefixes)
    elements += "<CommonPrefixes>" + Element("Prefix", spelled(prefix)) + "</CommonPrefixes>";
  return Document("ListBucketResult", elements);
}

Response Get(const Request& request, Backend& backend) {
  if (request.Query("uploadId")) throw Unsupported("Listing an upload's parts");
  const Object object = Object::Get(request, backend, NameIn(request));
  object.CheckPreconditions(request);
  const Json resource = object.Resource(request);
  Response response = Download(request, object, resource, EtagOf(resource));
  // The library leaves out any that could not stand in a header.
  for (const auto& [key, value] : ObjectOrEmpty(resource, "metadata").items()) {
    if (value.is_string()) response.headers.emplace_back(std::string(kMetadataPrefix) + key, value);
  }
  return response;
}

Response Copy(const Request& request, Backend& backend, const std::string& from) {
  const std::string path = PercentDecode(from.substr(from.starts_with('/') ? 1 : 0));
  const size_t slash = path.find('/');
  if (slash == std::string::npos) throw Invalid("x-goog-copy-source must be BUCKET/OBJECT.");
  const Object source =
      Object::Get(request, backend, {path.substr(0, slash), path.substr(slash + 1)}, "sourceGeneration");
  source.CheckPreconditions(request, "Source");
  const Json settings =
      request.Header("x-goog-metadata-directive") == "REPLACE" ? SettingsIn(request) : source.Settings();
  const Json copy =
      Object::Write(request, backend, NameIn(request), settings, {source.Open()}).Resource(request);
  return Stored(copy, Document("CopyObjectResult", Element("LastModified", RequireString(copy, "updated")) +
                                                       Element("ETag", EtagOf(copy))));
}

Response Put(const Request& request, Backend& backend) {
  if (const std::string from = request.Header("x-goog-copy-source"); !from.empty())
    return Copy(request, backend, from);
  const auto data = std::make_shared<TempFile>();
  request.stream_body([&](std::string_view piece) { data->Append(piece); });
  if (const auto id = request.Query("uploadId")) {
    backend.services.state.Of<PartUploads>().AddPart(*id, NameIn(request),
                                                     request.QueryCount("partNumber").value_or(0), data);
    return Hashed(Checksums({stores::ReaderOf(data)}, [](std::string_view) {}),
                  {.content_type = "text/plain"});
  }
  Json resource = SettingsIn(request);
  AddStatedHashes(request, resource);
  if (const std::string md5 = request.Header("content-md5"); !md5.empty()) resource["md5Hash"] = md5;
  return Stored(
      Object::Write(request, backend, NameIn(request), resource, {stores::ReaderOf(data)}).Resource(request),
      {.content_type = "text/plain"});
}

Response Post(const Request& request, Backend& backend) {
  auto& uploads = backend.services.state.Of<PartUploads>();
  const ObjectName name = NameIn(request);
  const std::string place =
      Element("Bucket", GetBucket(backend, name.bucket).name) + Element("Key", name.name);
  if (request.Query("uploads"))
    return Document("InitiateMultipartUploadResult",
                    place + Element("UploadId", uploads.Begin(name, JsonBag(SettingsIn(request)))));
  const auto id = request.Query("uploadId");
  if (!id) throw Unsupported("A resumable upload in the XML API");
  const PartUploads::Whole whole = uploads.Assemble(*id, name, request.TextBody());
  const Json resource =
      Object::Write(request, backend, name, whole.settings.json(), whole.parts).Resource(request);
  uploads.End(*id, name);
  return Stored(resource,
                Document("CompleteMultipartUploadResult", place + Element("ETag", EtagOf(resource))));
}

Response Delete(const Request& request, Backend& backend) {
  if (const auto id = request.Query("uploadId")) {
    backend.services.state.Of<PartUploads>().End(*id, NameIn(request));
  } else {
    Object::Delete(request, backend, NameIn(request));
  }
  return NoContent();
}

const char* CodeOf(const Error& error, const Request& request, const Backend& backend) {
  if (error.reason == Reason::kConditionNotMet) return "PreconditionFailed";
  if (error.reason != Reason::kNotFound) return "InvalidArgument";
  if (!BucketsOf(backend).FindBucket(request.Path("bucket"))) return "NoSuchBucket";
  return request.Query("uploadId") ? "NoSuchUpload" : "NoSuchKey";
}

Router::Handler InXml(Response (*handler)(const Request&, Backend&)) {
  return [handler](const Request& request, Backend& backend) {
    try {
      return handler(AsJsonCall(request), backend);
    } catch (const Error& error) {
      if (error.reason == Reason::kInternal) throw;
      Response response = Document(
          "Error", Element("Code", CodeOf(error, request, backend)) + Element("Message", error.message));
      response.status = HttpStatus(error.reason);
      return response;
    }
  };
}

const RouteSet kRoutes([](Router& router) {
  const std::string object = kXmlApiPath + "/{bucket}/{object...}";
  router.Add("GET", kXmlApiPath + "/{bucket}", InXml(List));
  router.Add("GET", object, InXml(Get));
  router.Add("PUT", object, InXml(Put));
  router.Add("POST", object, InXml(Post));
  router.Add("DELETE", object, InXml(Delete));
});

}  // namespace

}  // namespace nq::api::gcs::xml_routes
