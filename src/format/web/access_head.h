// The words before the time in an access log, and which of them is the client.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

struct AccessHead {
  std::string_view client = kEmpty;
  std::string_view forwardedFor = kEmpty;
  std::string_view host = kEmpty;
  std::string_view ident = kEmpty;
  std::string_view user = kEmpty;
};

// Whether the word is an address or a host name, perhaps masked, or has a port.
bool fitsClient(std::string_view word);

// The same, but what starts like an address is taken on trust, since nearly every line has that.
inline bool passesAsClient(std::string_view word) {
  constexpr std::size_t kLongestIpv4 = 15;
  if (word.size() < 5 || !isDigit(word[0])) return fitsClient(word);
  // One test for both kinds, since which comes next cannot be predicted.
  return std::min<std::size_t>(word.size() > kLongestIpv4 ? 1 : 0, word[4] ^ ':') == 0 || fitsClient(word);
}

std::optional<AccessHead> splitAccessHead(std::string_view text);

}  // namespace logmill
