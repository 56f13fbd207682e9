// The severity level of a record, and the names and numbers that loggers use for it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/limits.h"

namespace logmill {

enum class Level : std::uint8_t { kTrace, kDebug, kInfo, kNotice, kWarn, kError, kFatal };

constexpr unsigned bitOf(Level level) { return 1U << static_cast<unsigned>(level); }

// Returns logmill's own name for the level. The text is followed by kPadding readable bytes.
inline std::string_view nameOf(Level level) {
  struct Name {
    std::size_t size;
    std::array<char, 8 + kPadding> letters;
  };
  static constexpr std::array<Name, 7> kNames = {
      {{5, {"trace"}}, {5, {"debug"}}, {4, {"info"}}, {6, {"notice"}}, {4, {"warn"}}, {5, {"error"}}, {5, {"fatal"}}}};
  const Name& name = kNames[static_cast<std::size_t>(level)];
  return {name.letters.data(), name.size};
}

// A word that some logger uses for a level.
struct LevelSpelling {
  // What the word may mean instead of a level, when it stands near the start of a line.
  enum class Ambiguity : std::uint8_t {
    kNone,
    kName,      // The name of a thread or a logger, as in "[trace] INFO".
    kOrdinary,  // Such a name, or the first word of a message, as in "config loaded".
  };

  std::string_view word;  // In lower case.
  Level level;
  Ambiguity ambiguity = Ambiguity::kNone;
};

// Looks up a word of three letters or more, in any letter case. Returns null if the word is not a level.
const LevelSpelling* spellingOf(std::string_view word);
std::optional<Level> levelOfWord(std::string_view word);

// Returns every word that `spellingOf` knows, in lower case.
std::vector<std::string> levelWords();

// Returns the level that a word, or a single letter such as E, stands for.
std::optional<Level> levelOfName(std::string_view value);

// Reads a field that is known to hold a level. The only numbers that it accepts without a scale are pino's, 10 to 60.
std::optional<Level> levelOf(std::string_view value);

// Remembers what `levelOf` gives for short texts. A log has only a few, in an order that the CPU cannot predict, so a
// hit takes no branch that depends on the text.
class LevelCache {
 public:
  // Returns the bit of a padded text's level, or 0 if it is no level.
  unsigned bitOfLevel(std::string_view text) {
    if (text.size() >= sizeof(std::uint64_t)) [[unlikely]]
      return lookUp(text);
    const std::uint64_t key = (load<std::uint64_t>(text.data()) & ~(UINT64_MAX << 8 * text.size())) | text.size() << 56;
    Entry& entry = entries_[key * 0x9e3779b97f4a7c15 >> 56];
    if (entry.key != key) [[unlikely]]
      entry = {key, lookUp(text)};
    return entry.bit;
  }

 private:
  struct Entry {
    std::uint64_t key = 0;
    unsigned bit = 0;
  };

  static unsigned lookUp(std::string_view text) {
    const std::optional<Level> level = levelOf(text);
    return level ? bitOf(*level) : 0;
  }

  std::array<Entry, 256> entries_{};
};

// Returns the level in a syslog priority, which also encodes the facility.
Level levelOfPriority(unsigned priority);

// The numbers from `first` to `last` mean one level.
struct LevelRange {
  unsigned first;
  unsigned last;
  Level level;
};

// Returns the level of the range in `scale` that holds the number.
std::optional<Level> levelOnScale(std::string_view value, std::span<const LevelRange> scale);

// The numbers that one logger uses for levels. A number means different things on different scales, so a scale applies
// only where a field's name, or the other names in the log, show which logger wrote it.
struct LevelScale {
  std::string_view fields;  // The fields that may hold the number, separated by spaces.
  // The other fields that the log must have, with | between alternatives. If empty, the field's own name is enough.
  std::string_view keys;
  // If there are no ranges, the field holds no level, but identifies a logger that omits the level when it is info.
  std::vector<LevelRange> ranges;
  // A JSON record as the logger writes it. The tests parse it, and expect `sampleLevel`.
  std::string_view sample;
  Level sampleLevel = Level::kError;
};

std::span<const LevelScale> levelScales();

// A field that may hold a record's level.
struct LevelSource {
  const LevelScale* scale = nullptr;
  bool printsAsLogged = false;  // True for the log's own field `level`, whose spelling is kept.
};

// Returns the name of a record's level, given the value of each source field. A name takes precedence over a number. A
// value that maps to no level is returned as it is. The result is empty if all the values are missing.
std::string_view chooseLevel(std::span<const std::string_view> values, std::span<const LevelSource> sources);

}  // namespace logmill
