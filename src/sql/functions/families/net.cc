// The NET functions: IP addresses, and the parts of a URL's host.
#include <arpa/inet.h>
#include <libpsl.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "sql/functions/declare.h"
#include "sql/functions/text/unicode.h"

namespace nq::sql::net_family {
namespace {

using Text = std::string_view;
using MaybeText = std::optional<Text>;
using MaybeString = std::optional<std::string>;

constexpr int64_t kIpv4Bytes = 4;
constexpr int64_t kIpv6Bytes = 16;

bool IsAddressSize(int64_t bytes) { return bytes == kIpv4Bytes || bytes == kIpv6Bytes; }

MaybeString IpFromString(Fail fail, Text text) {
  const bool is_ipv6 = text.find(':') != Text::npos;
  std::string address(is_ipv6 ? kIpv6Bytes : kIpv4Bytes, '\0');
  if (text.find('\0') == Text::npos &&
      inet_pton(is_ipv6 ? AF_INET6 : AF_INET, std::string(text).c_str(), address.data()) == 1) {
    return address;
  }
  return fail("NET.IP_FROM_STRING() encountered an unparseable IP-address: {}", text);
}

MaybeString IpToString(Fail fail, Text address) {
  if (!IsAddressSize(std::ssize(address))) {
    return fail("NET.IP_TO_STRING() encountered a non-IPv4/IPv6 address. Expected 4 or 16 bytes but got {}",
                address.size());
  }
  char text[INET6_ADDRSTRLEN];
  return inet_ntop(address.size() == kIpv4Bytes ? AF_INET : AF_INET6, address.data(), text, sizeof text);
}

MaybeString IpTruncate(Fail fail, Text address, int64_t prefix) {
  if (!IsAddressSize(std::ssize(address)))
    return fail("An IP address must have 4 or 16 bytes; got {}", address.size());
  if (prefix < 0 || prefix > std::ssize(address) * 8) {
    return fail("The prefix length must be in the range from 0 to {}; got {}", address.size() * 8, prefix);
  }
  std::string out(address);
  for (char& byte : out) {
    byte = static_cast<char>(byte & (0xFF00 >> std::clamp<int64_t>(prefix, 0, 8)));
    prefix -= 8;
  }
  return out;
}

MaybeString IpMask(Fail fail, int64_t bytes, int64_t prefix) {
  if (!IsAddressSize(bytes))
    return fail("The first argument of NET.IP_NET_MASK() must be either 4 or 16; got {}", bytes);
  return IpTruncate(fail, std::string(bytes, '\xFF'), prefix);
}

MaybeString Ipv4FromInt64(Fail fail, int64_t number) {
  if (number < INT32_MIN || number > UINT32_MAX) {
    return fail(
        "NET.IPV4_FROM_INT64() encountered an invalid integer IP. Expected range: [-0x80000000, 0xFFFFFFFF]; "
        "got {}",
        number);
  }
  const uint32_t address = htonl(static_cast<uint32_t>(number));
  return std::string(reinterpret_cast<const char*>(&address), sizeof address);
}

std::optional<int64_t> Ipv4ToInt64(Fail fail, Text bytes) {
  if (bytes.size() != kIpv4Bytes) {
    return fail("NET.IPV4_TO_INT64() encountered a non-IPv4 address. Expected 4 bytes but got {}",
                bytes.size());
  }
  uint32_t address = 0;
  std::memcpy(&address, bytes.data(), sizeof address);
  return ntohl(address);
}

// The URL may lack a scheme, or be otherwise malformed.
MaybeText Host(Text url) {
  url = TrimSpace(url);
  const size_t slash = url.find_first_of("/?#");
  if (slash != Text::npos && url.substr(slash).starts_with("//") && (slash == 0 || url[slash - 1] == ':')) {
    url.remove_prefix(slash + 2);
  }
  Text host = url.substr(0, url.find_first_of("/?#"));
  host.remove_prefix(host.rfind('@') + 1);
  const size_t bracket = host.starts_with('[') ? host.find(']') : Text::npos;
  host = host.substr(0, bracket == Text::npos ? host.find(':') : bracket + 1);
  return host.empty() ? std::nullopt : MaybeText(host);
}

// The host's ICANN suffix, with `kExtraLabels` more labels before it.
template <size_t kExtraLabels>
MaybeText Domain(Text url) {
  const Text host = Host(url).value_or("");
  std::vector<std::string> labels =
      Split(Lower(host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0))), '.');
  if (!labels.empty() && labels.front().empty()) labels.erase(labels.begin());
  if (std::ranges::any_of(labels, &std::string::empty)) return std::nullopt;

  constexpr size_t kLongestRule = 8;
  size_t kept = 0;
  std::string suffix;
  for (size_t count = 1; count <= std::min(labels.size(), kLongestRule); ++count) {
    suffix.insert(0, labels[labels.size() - count] + (count > 1 ? "." : ""));
    if (psl_is_public_suffix2(psl_builtin(), suffix.c_str(), PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE) != 0)
      kept = count;
  }
  if (kept == 0 || kept + kExtraLabels > labels.size()) return std::nullopt;
  size_t dot = host.size() - 1;
  for (size_t i = 0; i < kept + kExtraLabels; ++i) dot = dot == 0 ? Text::npos : host.rfind('.', dot - 1);
  return host.substr(dot + 1);
}

void Declare() {
  Scalar("NET.IP_FROM_STRING").Takes({kString}, kBytes).Runs(IpFromString);
  Scalar("NET.SAFE_IP_FROM_STRING", Fails::kNever).Takes({kString}, kBytes).Runs([](Text text) {
    return IpFromString(Fail(true), text);
  });
  Scalar("NET.IP_TO_STRING").Takes({kBytes}, kString).Runs(IpToString);
  Scalar("NET.IP_NET_MASK").Takes({kInt64, kInt64}, kBytes).Runs(IpMask);
  Scalar("NET.IP_TRUNC").Takes({kBytes, kInt64}, kBytes).Runs(IpTruncate);
  Scalar("NET.IPV4_FROM_INT64").Takes({kInt64}, kBytes).Runs(Ipv4FromInt64);
  Scalar("NET.IPV4_TO_INT64").Takes({kBytes}, kInt64).Runs(Ipv4ToInt64);
  Scalar("NET.HOST", Fails::kNever).Takes({kString}, kString).Runs(Host);
  Scalar("NET.PUBLIC_SUFFIX", Fails::kNever).Takes({kString}, kString).Runs(Domain<0>);
  Scalar("NET.REG_DOMAIN", Fails::kNever).Takes({kString}, kString).Runs(Domain<1>);
}

const Family family("net", Declare);

}  // namespace
}  // namespace nq::sql::net_family
