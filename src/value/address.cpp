#include "value/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/text/text.h"

namespace logmill {
namespace {

constexpr unsigned kMappedPrefix = 96;

Uint128 hostBits(Address address, unsigned prefix) {
  return prefix >= address.width() ? 0 : ~Uint128{0} >> (128 - address.width() + prefix);
}

// A fast path for plain IPv4, which most addresses are. inet_pton takes several times as long.
std::optional<Address> parseDottedQuad(std::string_view text) {
  std::uint32_t bits = 0;
  const char* at = text.data();
  for (int octet = 0; octet < 4; ++octet) {
    if (octet > 0 && (at == endOf(text) || *at++ != '.')) return std::nullopt;
    const char* const start = at;
    unsigned value = 0;
    for (; at != endOf(text) && isDigit(*at) && at - start < 3; ++at)
      value = 10 * value + static_cast<unsigned>(*at - '0');
    if (at == start || value > 255 || (*start == '0' && at - start > 1)) return std::nullopt;
    bits = bits << 8 | value;
  }
  return at == endOf(text) ? std::optional(Address{false, bits}) : std::nullopt;
}

}  // namespace

std::optional<Address> parseAddress(std::string_view text) {
  if (const std::optional<Address> usual = parseDottedQuad(text)) return usual;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Address address{.isV6 = contains(text, ":")};
  if (address.isV6) text = text.substr(0, text.find('%'));
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  std::array<std::uint8_t, 16> bytes{};
  if (text.size() >= terminated.size() || text.find('\0') != kNotFound) return std::nullopt;
  text.copy(terminated.data(), text.size());
  if (inet_pton(address.isV6 ? AF_INET6 : AF_INET, terminated.data(), bytes.data()) != 1) return std::nullopt;
  for (unsigned i = 0; i < address.width() / 8; ++i) address.bits = address.bits << 8 | bytes[i];
  if (address.isV6 && address.bits >> 32 == 0xffff) return Address{false, address.bits & 0xffffffff};
  return address;
}

std::string_view networkText(Address address, unsigned prefix, Arena& room) {
  constexpr std::size_t kLongestPrefix = 4;
  const Uint128 bits = address.bits & ~hostBits(address, prefix);
  const std::size_t size = (address.isV6 ? INET6_ADDRSTRLEN : INET_ADDRSTRLEN) + kLongestPrefix;
  char* const text = room.allocate(size);
  char* end = text;
  if (address.isV6) {
    std::array<std::uint8_t, 16> bytes{};
    for (unsigned i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(bits >> (120 - 8 * i));
    end += std::strlen(inet_ntop(AF_INET6, bytes.data(), text, INET6_ADDRSTRLEN));
  }
  for (int shift = 24; shift >= 0 && !address.isV6; shift -= 8) {
    end = std::to_chars(end, text + size, static_cast<std::uint8_t>(bits >> shift)).ptr;
    if (shift > 0) *end++ = '.';
  }
  *end++ = '/';
  return between(text, std::to_chars(end, text + size, std::min(prefix, address.width())).ptr);
}

Network Network::around(Address address, unsigned prefix) {
  return {{address.isV6, address.bits & ~hostBits(address, prefix)}, prefix};
}

std::optional<Network> parseNetwork(std::string_view text) {
  const bool hasPrefix = contains(text, "/");
  const std::string_view addressText = takeUntil(text, '/');
  const std::optional<Address> address = parseAddress(addressText);
  if (!address || (hasPrefix && (!isDigits(text) || text.size() > 3))) return std::nullopt;
  unsigned prefix = address->width();
  if (hasPrefix) {
    const bool wasMapped = !address->isV6 && contains(addressText, ":");
    prefix = static_cast<unsigned>(std::stoi(std::string(text))) - (wasMapped ? kMappedPrefix : 0);
  }
  return prefix > address->width() ? std::nullopt : std::optional(Network::around(*address, prefix));
}

bool NetworkSet::add(std::string_view text) {
  const std::optional<Network> network = parseNetwork(text);
  if (!network) return false;
  const Address first = network->first;
  ranges_.emplace_back(first, Address{first.isV6, first.bits | hostBits(first, network->prefix)});
  return true;
}

// Each range is extended to the highest end before it, so that `has` needs to check only the nearest start.
void NetworkSet::seal() {
  std::sort(ranges_.begin(), ranges_.end());
  for (std::size_t i = 1; i < ranges_.size(); ++i)
    ranges_[i].second = std::max(ranges_[i].second, ranges_[i - 1].second);
}

bool NetworkSet::has(std::string_view text) const {
  const std::optional<Address> address = parseAddress(text);
  if (!address) return false;
  const auto after =
      std::partition_point(ranges_.begin(), ranges_.end(), [&](const auto& range) { return range.first <= *address; });
  return after != ranges_.begin() && *address <= std::prev(after)->second;
}

}  // namespace logmill
