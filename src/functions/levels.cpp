#include "functions/levels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <utility>

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr bool isCapital(char c) { return c >= 'A' && c <= 'Z'; }

// A word of a text, and what stands around it.
struct Word {
  std::string_view before;
  std::string_view letters;
  std::string_view after;
  bool isFirst;
  bool isInBrackets;

  [[nodiscard]] char previous() const { return before.empty() ? ' ' : before.back(); }
  [[nodiscard]] char next() const { return after.empty() ? ' ' : after.front(); }
  [[nodiscard]] char nextSolid() const {
    return trim(after.substr(0, 8)).empty() ? ' ' : trim(after.substr(0, 8)).front();
  }

  [[nodiscard]] std::size_t seenAfter() const {
    if (isInCapitals() && !isInBrackets) return 1;
    if (after.starts_with(" -")) return 3;
    return std::max<std::size_t>(std::min<std::size_t>(after.find_first_not_of(" \t\r\n\v\f"), 7) + 1,
                                 after.starts_with(' ') ? 2 : 1);
  }

  [[nodiscard]] bool isInCapitals() const {
    return std::all_of(letters.begin(), letters.end(), [](char c) { return c <= 'Z'; });
  }

  // [error], [core:error], <Error> and |Error|.
  [[nodiscard]] bool isEnclosed() const {
    const char opening = trim(before).empty() ? ' ' : trim(before).back();
    return (isAmong(opening, "[<(|") || (opening == ':' && isInBrackets)) && isAmong(nextSolid(), "]>)|");
  }

  // These name levels only as their few writers spell them.
  [[nodiscard]] bool isPlainWord() const {
    constexpr std::array<std::string_view, 6> kWords = {"log", "system", "note", "success", "config", "fine"};
    return std::find(kWords.begin(), kWords.end(), letters) != kWords.end();
  }

  [[nodiscard]] std::optional<Level> level(LevelPlace place) const {
    const bool isExpected = place != LevelPlace::kFirstWord;
    if (letters.size() == 1) {
      const bool fits = isFirst && isExpected && isAmong(letters[0], "VDINWEFC") && isAmong(previous(), " [") &&
                        isAmong(next(), " /]!");
      return fits ? levelOf(letters) : std::nullopt;
    }
    const std::optional<Level> named = levelOfWord(letters);
    if (!named || (next() != ' ' && isAmong(next(), "=.")) || (letters == "LOG" && next() != ':')) return std::nullopt;
    if (isInCapitals()) {
      const bool standsAlone =
          isInBrackets ? previous() == '[' || nextSolid() == ']' : previous() == ' ' || !isAmong(previous(), "=/");
      return standsAlone ? named : std::nullopt;
    }
    const bool isSetOff = isAmong(next(), ":\t|") || after.starts_with("  ");
    const bool leads =
        isFirst && !isInBrackets && (isSetOff || (isExpected && next() == ' ' && !isCapital(letters[0])));
    return !isPlainWord() && (leads || isEnclosed() || before.ends_with("PHP ")) ? named : std::nullopt;
  }
};

}  // namespace

std::optional<FoundLevel> findLevel(std::string_view text, LevelPlace place) {
  constexpr std::size_t kMostBytes = 240;
  constexpr int kMostGaps = 7;
  const auto isInWord = [](char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '-'; };
  int gaps = 0;
  int depth = 0;
  bool isFirst = true;
  for (std::size_t at = 0; at < std::min(text.size(), kMostBytes) && gaps <= kMostGaps;) {
    const char c = text[at];
    if (c == '\n' || c == '"' || c == '\'') break;
    if (!isLetter(c) && !isDigit(c)) {
      depth = c == '[' ? depth + 1 : std::max(depth - (c == ']' ? 1 : 0), 0);
      gaps += c == ' ' && depth == 0 && at > 0 && text[at - 1] != ' ' ? 1 : 0;
      ++at;
      continue;
    }
    const std::size_t start =
        std::exchange(at, between(text.data(), std::find_if_not(&text[at], endOf(text), isInWord)).size());
    if (isDigit(c)) continue;
    const Word word{text.substr(0, start), text.substr(start, at - start), text.substr(at),
                    std::exchange(isFirst, false), depth > 0};
    if (const std::optional<Level> level = word.level(place)) {
      // In Python's "TIME - alert - INFO - ...", the first is the logger.
      const bool mayBeLogger = !isCapital(c) && word.after.starts_with(" - ");
      const bool mayBeThread = place == LevelPlace::kFirstWordsInCapitals && word.isInBrackets && !word.isInCapitals();
      if (!mayBeLogger && !mayBeThread) return FoundLevel{*level, at, at + word.seenAfter()};
      const std::size_t reach = mayBeThread ? 32 : 16;
      const std::optional<FoundLevel> later = findLevel(word.after.substr(0, reach), LevelPlace::kFirstWord);
      if (later && (mayBeLogger || word.after[later->end - 1] <= 'Z'))
        return FoundLevel{later->level, at + later->end, at + later->seen};
      return FoundLevel{*level, at, at + reach};
    }
    // PostgreSQL's DETAIL: and STATEMENT: stand where a level would.
    if (place == LevelPlace::kFirstWord || (isCapital(c) && word.after.starts_with(":  "))) break;
  }
  return std::nullopt;
}

Transform levelName() {
  return eachText([](std::string_view text, Arena&) {
    const std::optional<Level> level = levelOf(text);
    return level ? nameOf(*level) : text;
  });
}

Transform priorityLevel() {
  return eachText([](std::string_view text, Arena&) {
    if (unsigned priority = 0; std::from_chars(text.data(), endOf(text), priority).ptr == endOf(text))
      return nameOf(levelOfPriority(priority));
    const std::optional<Level> level = levelOfWord(text.substr(text.find('.') + 1));
    return level ? nameOf(*level) : kEmpty;
  });
}

Transform severity() {
  return [](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      const std::optional<Level> level =
          arguments[0]->tags[row] == Tag::kText ? levelOf(arguments[0]->texts[row]) : std::nullopt;
      level ? out.setNumber(row, wholeDecimal(static_cast<int>(*level))) : out.set(row, Tag::kMissing);
    }
  };
}

}  // namespace logmill
