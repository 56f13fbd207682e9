#include "value/level.h"

#include <charconv>

#include "base/text/text.h"

namespace logmill {
namespace {

using enum Level;
using enum LevelSpelling::Ambiguity;

// The most common spellings come first.
// clang-format off
constexpr auto kSpellings = std::to_array<LevelSpelling>({
    {"info", kInfo}, {"debug", kDebug, kName}, {"warn", kWarn}, {"error", kError}, {"warning", kWarn},
    {"trace", kTrace, kName}, {"notice", kNotice}, {"fatal", kFatal, kName}, {"critical", kFatal, kName},

    {"finer", kTrace}, {"finest", kTrace}, {"verbose", kTrace, kName}, {"silly", kTrace}, {"trc", kTrace},
    {"vrb", kTrace}, {"verb", kTrace, kOrdinary}, {"trac", kTrace}, {"trce", kTrace}, {"blat", kTrace},

    {"config", kDebug, kOrdinary}, {"fine", kDebug, kOrdinary}, {"dbg", kDebug}, {"dbug", kDebug}, {"debu", kDebug},
    {"debg", kDebug}, {"ddebug", kDebug}, {"subdebug", kDebug},

    {"information", kInfo}, {"informational", kInfo}, {"inf", kInfo}, {"log", kInfo, kOrdinary},
    {"note", kInfo, kOrdinary}, {"success", kInfo, kOrdinary}, {"mil", kInfo, kOrdinary},

    {"system", kNotice, kOrdinary}, {"noti", kNotice}, {"notc", kNotice},

    {"wrn", kWarn}, {"warni", kWarn}, {"war", kWarn, kOrdinary},

    {"severe", kError}, {"err", kError}, {"erro", kError}, {"eror", kError}, {"fail", kError, kName},

    {"crit", kFatal}, {"criti", kFatal}, {"crt", kFatal, kOrdinary}, {"alert", kFatal, kOrdinary}, {"emerg", kFatal},
    {"emergency", kFatal, kOrdinary}, {"panic", kFatal, kName}, {"dpanic", kFatal}, {"ftl", kFatal}, {"fata", kFatal},
    {"fatl", kFatal}, {"pani", kFatal},
});
// clang-format on

// Packs the first four and the last four letters of the word, in lower case, into an integer. With the word's size,
// that identifies a word of up to eight letters. Levels differ in length, so a loop over the letters would mispredict.
constexpr std::uint64_t packed(std::string_view word) {
  const auto lettersAt = [word](std::size_t at, std::size_t count) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint32_t{static_cast<std::uint8_t>(word[at + i])} << 8 * i;
    return std::uint64_t{bits | 0x20202020};
  };
  return word.size() < 4 ? lettersAt(0, word.size()) : lettersAt(0, 4) << 32 | lettersAt(word.size() - 4, 4);
}

constexpr auto kPackedSpellings = [] {
  std::array<std::uint64_t, kSpellings.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = packed(kSpellings[i].word);
  return all;
}();

// An open-addressing hash table of the spellings. A slot holds an index into kSpellings plus 1, or 0 if it is empty.
constexpr std::size_t kSlots = 1024;
constexpr std::size_t slotOf(std::uint64_t bits) { return bits * 0x9e3779b97f4a7c15 >> 54; }

constexpr auto kSpellingSlots = [] {
  std::array<std::uint8_t, kSlots> slots{};
  for (std::size_t i = 0; i < kSpellings.size(); ++i) {
    std::size_t slot = slotOf(kPackedSpellings[i]);
    while (slots[slot] != 0) slot = (slot + 1) % kSlots;
    slots[slot] = static_cast<std::uint8_t>(i + 1);
  }
  return slots;
}();

}  // namespace

const LevelSpelling* spellingOf(std::string_view word) {
  // PostgreSQL, Apache and OpenTelemetry number the steps within a level, as in DEBUG1 and WARN2.
  if (word.size() > 4 && isDigit(word.back())) word.remove_suffix(1);
  const std::uint64_t bits = packed(word);
  for (std::size_t slot = slotOf(bits); kSpellingSlots[slot] != 0; slot = (slot + 1) % kSlots) {
    const std::size_t index = kSpellingSlots[slot] - 1;
    const LevelSpelling& spelling = kSpellings[index];
    if (kPackedSpellings[index] != bits || spelling.word.size() != word.size()) continue;
    if (word.size() <= sizeof bits || equalIgnoringCase(word, spelling.word)) return &spelling;
  }
  return nullptr;
}

std::optional<Level> levelOfWord(std::string_view word) {
  const LevelSpelling* const spelling = spellingOf(word);
  return spelling != nullptr ? std::optional(spelling->level) : std::nullopt;
}

std::vector<std::string> levelWords() {
  std::vector<std::string> words;
  words.reserve(kSpellings.size());
  for (const LevelSpelling& spelling : kSpellings) words.emplace_back(spelling.word);
  return words;
}

std::optional<Level> levelOfName(std::string_view value) {
  value = trim(value);
  // MongoDB numbers its debug levels, from D1 to D5.
  if (value.size() == 2 && value[0] == 'D' && isDigit(value[1])) return kDebug;
  // Go's slog writes a level between two named ones with an offset, as in ERROR+4.
  if (value.size() != 1) return levelOfWord(value.size() > 5 ? value.substr(0, value.find('+')) : value);
  constexpr std::array kByLetter = {kTrace, kTrace, kDebug, kInfo, kNotice, kWarn, kError, kFatal, kFatal};
  const std::size_t index = std::string_view("tvdinwefc").find(lowerAscii(value[0]));
  return index == kNotFound ? std::nullopt : std::optional(kByLetter.at(index));
}

std::optional<Level> levelOf(std::string_view value) {
  constexpr std::array kByTens = {kTrace, kDebug, kInfo, kWarn, kError, kFatal};
  value = trim(value);
  const bool isOfPino = value.size() == 2 && value[0] >= '1' && value[0] <= '6' && value[1] == '0';
  return isOfPino ? kByTens.at(value[0] - '1') : levelOfName(value);
}

Level levelOfPriority(unsigned priority) {
  constexpr std::array kBySeverity = {kFatal, kFatal, kFatal, kError, kWarn, kNotice, kInfo, kDebug};
  return kBySeverity.at(priority % kBySeverity.size());
}

std::optional<Level> levelOnScale(std::string_view value, std::span<const LevelRange> scale) {
  unsigned number = 0;
  if (!isDigits(value) || std::from_chars(value.data(), endOf(value), number).ec != std::errc()) return std::nullopt;
  const auto range = std::ranges::find_if(
      scale, [number](const LevelRange& each) { return each.first <= number && number <= each.last; });
  return range == scale.end() ? std::nullopt : std::optional(range->level);
}

}  // namespace logmill
