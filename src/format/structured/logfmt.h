// logfmt: key=value key="two words" key= key
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/parser.h"
#include "format/structured/named_fields.h"
#include "functions/escapes.h"
#include "simd/kernels.h"
#include "simd/text_search.h"

namespace logmill {

constexpr bool isInPairName(char c) { return isAlphanumeric(c) || !isAscii(c) || isAmong(c, "_.-@#"); }

// Returns true if the text starts with NAME=.
constexpr bool startsWithPair(std::string_view text) {
  const char* const end = std::find_if_not(text.data(), endOf(text), [](char c) { return isInPairName(c); });
  return end != text.data() && end != endOf(text) && *end == '=';
}

struct LogfmtSyntax {
  using LineTemplate = NoLineTemplate;

  // Rejects sentences, an application's records and JSON, all of which may contain pairs too.
  static bool mayBeRecord(std::string_view line) { return startsWithPair(line) || isMostlyPairs(line); }
  static bool isMostlyPairs(std::string_view line);

  template <typename Collector>
  std::optional<Mismatch> read(std::string_view line, Collector& collector, Arena& scratch) {
    pairs = bareKeys = 0;
    // auditd nests pairs in msg='...', and puts a group separator before those that it adds.
    const auto isGap = [](char c) { return isSpace(c) || c == '\x1d'; };
    const std::uint32_t* offset = finder.offsetsIn(line, line.size());
    // Returns the start of `rest`, up to the first of the finder's bytes for which `stops` is true.
    const auto upTo = [&](std::string_view rest, auto stops) {
      while (line.data() + *offset < rest.data() || (line.data() + *offset < endOf(rest) && !stops(line[*offset])))
        ++offset;
      return between(rest.data(), std::min(line.data() + *offset, endOf(rest)));
    };
    std::string_view afterNested;
    for (std::string_view rest = line;;) {
      while (!rest.empty() && isGap(rest.front())) rest.remove_prefix(1);
      if (rest.empty() && afterNested.empty()) break;
      if (rest.empty()) {
        rest = std::exchange(afterNested, "");
        continue;
      }
      const std::string_view key = upTo(rest, [](char c) { return c != '"' && c != '\\'; });
      rest.remove_prefix(key.size());
      if (!consume(rest, "=")) {
        if (key == ",") continue;
        ++bareKeys;
        collector.offer(key, [&] { return scratch.copy("true"); });
        continue;
      }
      // A parser needs to know only that the line has a pair, so it stops counting after the first.
      if (pairs == 0 || !std::is_same_v<Collector, FieldCollector>) ++(isName(key) ? pairs : bareKeys);
      if (consume(rest, "\"")) {
        const auto isQuoteOrEscape = [](char c) { return c == '"' || c == '\\'; };
        std::size_t close = upTo(rest, isQuoteOrEscape).size();
        while (close < rest.size() && rest[close] != '"') {
          close = std::min(close + 2, rest.size());
          close += upTo(rest.substr(close), isQuoteOrEscape).size();
        }
        if (close >= rest.size())
          return Mismatch{between(line.data(), rest.data()).size() - 1, "this quote to be closed"};
        collector.offer(key, [&] { return unquoted(rest.substr(0, close), scratch); });
        rest.remove_prefix(close + 1);
      } else if (const std::size_t close = rest.starts_with('\'') && key == "msg" ? rest.rfind('\'') : 0; close > 0) {
        afterNested = rest.substr(close + 1);
        rest = rest.substr(1, close - 1);
        collector.offer(key, [rest] { return rest; });
      } else {
        const std::string_view value = upTo(rest, isGap);
        rest.remove_prefix(value.size());
        // Some writers put a comma and a space between their pairs.
        collector.offer(key, [&] {
          const bool endsInSeparator = value.ends_with(',') && startsWithPair(trim(rest));
          return value.substr(0, value.size() - (endsInSeparator ? 1 : 0));
        });
      }
    }
    return pairs > 0 ? std::nullopt : std::optional(Mismatch{0, "key=value"});
  }

  static bool isName(std::string_view key) { return !key.empty() && std::ranges::all_of(key, isInPairName); }

  // Decodes the escapes of a Go string, which most writers of logfmt use.
  static std::string_view unquoted(std::string_view text, Arena& scratch) {
    return contains(text, "\\") ? scratch.copy(unescaped(text)) : text;
  }

  ByteFinder finder{ByteSet("= \x1d\"\\").withRange('\t', '\r')};

  // The counts for the last line that was read. With a FieldCollector, counting stops at the first pair.
  std::size_t pairs = 0;
  std::size_t bareKeys = 0;
};

}  // namespace logmill
