#include "model/host_port.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>

namespace nq {

std::optional<HostPort> HostPort::Parse(std::string_view text) {
  HostPort address;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    uint16_t port = 0;
    const auto [end, failure] = std::from_chars(text.begin() + colon + 1, text.end(), port);
    if (failure != std::errc() || end != text.end() || port == 0) return std::nullopt;
    address.port = port;
    text = text.substr(0, colon);
  }
  const bool is_ipv6 = text.starts_with('[') && text.ends_with(']');
  if (is_ipv6) text = text.substr(1, text.size() - 2);
  const auto is_allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || (is_ipv6 && c == ':');
  };
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_allowed)) return std::nullopt;
  address.host = text;
  return address;
}

}  // namespace nq
