#include "stores/uri.h"

#include "stores/store_errors.h"

namespace nq::stores {

GcsName GcsName::Parse(std::string_view uri) {
  const std::string_view rest = uri.substr(kGcsScheme.size());
  const size_t slash = rest.find('/');
  GcsName name{std::string(rest.substr(0, slash)), ""};
  if (slash != std::string_view::npos) name.object = rest.substr(slash + 1);
  if (name.bucket.empty()) throw errors::BadUri(uri, "it names no bucket");
  if (name.bucket.find('*') != std::string::npos)
    throw errors::BadUri(uri, "a bucket's name cannot hold a *");
  return name;
}

std::string GcsName::uri() const { return std::string(kGcsScheme) + bucket + '/' + object; }

std::string CollapseSlashes(std::string_view uri) {
  const size_t scheme = uri.find("://");
  const size_t start = scheme == std::string_view::npos ? 0 : scheme + 3;
  std::string collapsed(uri.substr(0, start));
  for (size_t i = start; i < uri.size(); ++i) {
    if (uri[i] != '/' || i == start || uri[i - 1] != '/') collapsed += uri[i];
  }
  return collapsed;
}

bool MatchesPattern(std::string_view pattern, std::string_view uri) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == uri;
  if (!uri.starts_with(pattern.substr(0, star))) return false;
  uri.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return uri.ends_with(pattern);
    const size_t found = uri.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    uri.remove_prefix(found + star);
  }
}

}  // namespace nq::stores
