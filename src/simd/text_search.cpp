#include "simd/text_search.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

// A character that a parser or a comparison may treat as an ASCII character.
struct Lookalike {
  std::string_view bytes;
  unsigned code;
  char ascii;
};

constexpr auto kLookalikes = std::to_array<Lookalike>(
    {{"\xc2\xa0", 0xa0, ' '}, {"\xc4\xb0", 0x130, 'i'}, {"\xc5\xbf", 0x17f, 's'}, {"\xe2\x84\xaa", 0x212a, 'k'}});

}  // namespace

// An escaped backslash, letter or digit may be part of another escape, if an envelope has escaped the record again.
LiteralSearch::LiteralSearch(std::vector<std::string> literals)
    : literals_(std::move(literals)),
      wanted_(ByteSet("\\\x1b").withRange('0', '9').withRange('a', 'z').withRange('A', 'Z')) {
  for (const std::string& literal : literals_) {
    for (const char c : literal) wanted_.add(c);
  }
}

bool LiteralSearch::hidesPartOfLiteral(std::string_view text) const {
  const auto isWanted = [this](auto matches) {
    return std::ranges::any_of(kLookalikes,
                               [&](const Lookalike& each) { return matches(each) && wanted_.has(each.ascii); });
  };
  if (text[0] == '\0' || text[0] == '\x1b') return true;
  if (text[0] != '\\') return isWanted([text](const Lookalike& each) { return text.starts_with(each.bytes); });
  if (!isLetter(text[1])) return wanted_.has(text[1]);
  const bool isByte = text[1] == 'x';
  const std::string_view digits = text.substr(2, isByte ? 2 : 4);
  unsigned code = 0;
  if (digits.empty() || std::from_chars(digits.data(), endOf(digits), code, 16).ptr != endOf(digits)) return false;
  if (code < 0x80) return wanted_.has(static_cast<char>(code));
  return isWanted([&](const Lookalike& each) {
    return code == (isByte ? static_cast<std::uint8_t>(each.bytes.back()) : each.code);
  });
}

std::size_t LiteralSearch::find(std::string_view text, std::uint64_t& lines) const {
  for (std::size_t at = 0;; ++at) {
    const std::size_t found = findLiterals_(text.substr(at), literals_, lines);
    if (found == kNotFound) return kNotFound;
    const std::string_view rest = text.substr(at += found);
    const auto isHere = [rest](const std::string& each) {
      return equalIgnoringCase(rest.substr(0, each.size()), each);
    };
    if (!mayHideAscii(rest) || hidesPartOfLiteral(rest) || std::ranges::any_of(literals_, isHere)) return at;
  }
}

bool LiteralSearch::finds(std::string_view text) const {
  std::uint64_t lines = 0;
  return find(text, lines) != kNotFound;
}

void LiteralSearch::narrow(const Texts& texts, Selection& rows) const {
  PerRow<std::uint32_t> offsets;
  kernels().keepLiterals(texts, literals_, rows, offsets);
  rows.narrow([&](Row row) {
    const std::string_view rest = texts[row].substr(offsets[row]);
    return !mayHideAscii(rest) || finds(rest);
  });
}

}  // namespace logmill
