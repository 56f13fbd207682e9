// IPv4 and IPv6 addresses, and sets of them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/bytes.h"

namespace logmill {

// An IPv4 address that is mapped into IPv6, such as ::ffff:192.0.2.1, is held as the IPv4 address.
struct Address {
  bool isV6 = false;
  Uint128 bits = 0;

  [[nodiscard]] unsigned width() const { return isV6 ? 128 : 32; }
  auto operator<=>(const Address&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the implied 0
};

std::optional<Address> parseAddress(std::string_view text);

// Formats the network around an address, as in 192.0.2.0/24. A prefix longer than the address is cut to its width.
std::string_view networkText(Address address, unsigned prefix, Arena& room);

struct Network {
  Address first;
  unsigned prefix = 0;

  static Network around(Address address, unsigned prefix);
};

// Parses a network such as 10.0.0.0/8, or a single address.
std::optional<Network> parseNetwork(std::string_view text);

class NetworkSet {
 public:
  // Adds an address, or a network such as 10.0.0.0/8. Returns false if the text is neither.
  bool add(std::string_view text);
  // Must be called after the last `add` and before `has`.
  void seal();

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] bool has(std::string_view address) const;

 private:
  std::vector<std::pair<Address, Address>> ranges_;  // The first and last address of each network.
};

}  // namespace logmill
