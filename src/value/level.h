// How severe a log's record is, under any of the names and numbers that loggers use.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"

namespace logmill {

enum class Level : std::uint8_t { kTrace, kDebug, kInfo, kNotice, kWarn, kError, kFatal };

constexpr unsigned bitOf(Level level) { return 1U << static_cast<unsigned>(level); }

// It has kPadding after it.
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
  // What else the word may be, where it stands near the start of a line.
  enum class Doubt : std::uint8_t {
    kNone,
    kName,      // of a thread or a logger, as in "[trace] INFO"
    kOrdinary,  // that, or the first word of a message, as in "config loaded"
  };

  std::string_view word;  // in lower case
  Level level;
  Doubt doubt = Doubt::kNone;
};

// Of a word of three letters or more, in any letter case. Null if it is no level.
const LevelSpelling* spellingOf(std::string_view word);
std::optional<Level> levelOfWord(std::string_view word);

// All such words, in lower case.
std::vector<std::string> levelWords();

// Of a word, or of a single letter such as E.
std::optional<Level> levelOfName(std::string_view value);

// Of the value of a field that is known to hold a level. The only numbers that need no scale are pino's, 10 to 60.
std::optional<Level> levelOf(std::string_view value);

// Of syslog's priority, which also holds the facility.
Level levelOfPriority(unsigned priority);

// The numbers from `first` to `last` mean one level.
struct LevelRange {
  unsigned first;
  unsigned last;
  Level level;
};

// Of a number on the scale that the ranges make up.
std::optional<Level> levelOnScale(std::string_view value, std::span<const LevelRange> scale);

}  // namespace logmill
