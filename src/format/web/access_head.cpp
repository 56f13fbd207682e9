// The head of a line is "client ident user", perhaps with one more word just before or after the client. Counting words
// cannot tell that extra word from a user name with a space. But the ident is nearly always a dash, and a word is given
// a role only if it looks right for that role.
#include "format/web/access_head.h"

#include <array>
#include <cstdint>

#include "base/limits.h"
#include "functions/url.h"
#include "value/address.h"

namespace logmill {
namespace {

bool isAddress(std::string_view word) { return parseAddress(firstClientIn(word)).has_value(); }

bool fitsHost(std::string_view word) {
  const std::string_view name = withoutPort(word);
  const auto isInName = [](char c) {
    return isLetter(c) || isDigit(c) || !isAscii(c) || c == '.' || c == '-' || c == '_' || c == '*';
  };
  return std::all_of(name.begin(), name.end(), isInName) || isAddress(word);
}

// Removes and returns the first item of `text`: one word, a comma-separated list, or a text in round brackets.
std::string_view takeWords(std::string_view& text) {
  const char* const start = text.data();
  std::string_view word = takeUntil(text, ' ');
  while (!text.empty() &&
         (word.ends_with(',') || (word.data() == start && word.starts_with('(') && !word.ends_with(')'))))
    word = takeUntil(text, ' ');
  return between(start, endOf(word));
}

// Builds a head from its clients and the text after them, in which only the user name may hold spaces.
std::optional<AccessHead> headOf(std::string_view clients, std::string_view identAndUser) {
  AccessHead head{.client = clients.substr(0, clients.find(','))};
  if (!contains(identAndUser, " ") || !passesAsClient(head.client)) return std::nullopt;
  if (head.client.size() < clients.size()) head.forwardedFor = clients;
  head.ident = takeUntil(identAndUser, ' ');
  if (identAndUser != "\"\"") head.user = identAndUser;
  return head;
}

}  // namespace

bool fitsClient(std::string_view word) {
  // A colon weighs 1. A byte that no client name contains weighs more than all the colons that a line can hold.
  static constexpr auto kWeights = [] {
    std::array<std::uint32_t, 256> weights{};
    for (const char c : std::string_view("\"{}=;|()<>")) weights.at(c) = kMaxLineBytes;
    weights[':'] = 1;
    return weights;
  }();
  std::size_t colons = 0;
  for (const char c : word) colons += kWeights[static_cast<std::uint8_t>(c)];
  if (colons >= kMaxLineBytes) return false;
  if (colons < 2)
    return !word.empty() && (colons == 0 || word.starts_with("unix:") || isDigits(word.substr(word.find(':') + 1)));
  word = word.substr(0, word.find('%'));
  return !contains(word, ":::") &&
         std::all_of(word.begin(), word.end(), [](char c) { return isHexDigit(c) || isAmong(c, ":.[]xX*"); });
}

std::optional<AccessHead> splitAccessHead(std::string_view text) {
  const std::string_view first = takeWords(text);
  const std::optional<AccessHead> plain = headOf(first, text);
  if (plain && (plain->ident == "-" || !contains(plain->user, " "))) return plain;

  const std::string_view second = takeWords(text);
  const bool isFirstClient = isAddress(first) && !isAddress(second);
  const std::string_view other = isFirstClient ? second : first;
  std::optional<AccessHead> head = headOf(isFirstClient ? first : second, text);
  if (!head || (head->ident != "-" && !isAddress(second))) return isAddress(first) ? plain : std::nullopt;
  if (other.size() > 1 && other.starts_with('(') && other.ends_with(')')) {
    head->forwardedFor = other.substr(1, other.size() - 2);
  } else if (contains(other, ",")) {
    head->forwardedFor = other;
  } else if (fitsHost(other)) {
    head->host = other;
  }
  return head;
}

}  // namespace logmill
