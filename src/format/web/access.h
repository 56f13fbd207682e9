// The parts of the common and combined access log format that other formats build on.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "format/field.h"
#include "format/parser.h"
#include "format/vocabulary.h"

namespace logmill {

// The words before the time in a line.
struct AccessHead {
  std::string_view client = kEmpty;
  std::string_view forwardedFor = kEmpty;
  std::string_view host = kEmpty;
  std::string_view ident = kEmpty;
  std::string_view user = kEmpty;
};

// Returns true if the word could be an address or a host name, which may be masked or have a port.
bool fitsClient(std::string_view word);

// This faster form of fitsClient trusts a word that starts like an address, as nearly every client does.
inline bool passesAsClient(std::string_view word) {
  constexpr std::size_t kLongestIpv4 = 15;
  if (word.size() < 5 || !isDigit(word[0])) return fitsClient(word);
  // One branch covers both IPv4 and IPv6, since the CPU cannot predict which comes next.
  return std::min<std::size_t>(word.size() > kLongestIpv4 ? 1 : 0, word[4] ^ ':') == 0 || fitsClient(word);
}

std::optional<AccessHead> splitAccessHead(std::string_view text);

// Returns the text after the user agent, which is empty if the line is of another format.
std::string_view afterCombinedFields(std::string_view line);

// Returns the slot in which kAccessFormat's parser gives the text after the user agent.
Slot slotAfterCombinedFields();

// Appends the fields and aliases of the combined format.
void addCombinedFields(Fields& fields, std::vector<Alias>& aliases);

}  // namespace logmill
