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

std::span<const LevelScale> levelScales() {
  static const std::vector<LevelRange> kSyslog = {{0, 2, kFatal},  {3, 3, kError}, {4, 4, kWarn},
                                                  {5, 5, kNotice}, {6, 6, kInfo},  {7, 7, kDebug}};
  static const std::vector<LevelRange> kUpFromTrace = {{0, 0, kTrace}, {1, 1, kDebug}, {2, 2, kInfo},
                                                       {3, 3, kWarn},  {4, 4, kError}, {5, 5, kFatal}};
  // clang-format off
  static const std::vector<LevelScale> kScales = {
    // OpenTelemetry
    {"severityNumber severity_number", "",
     {{1, 4, kTrace}, {5, 8, kDebug}, {9, 12, kInfo}, {13, 16, kWarn}, {17, 20, kError}, {21, 24, kFatal}},
     R"({"timeUnixNano":"1709287200000000000","severityNumber":20})"},
    // Python's logging
    {"levelno", "",
     {{1, 9, kTrace}, {10, 19, kDebug}, {20, 29, kInfo}, {30, 39, kWarn}, {40, 49, kError}, {50, 59, kFatal}},
     R"({"name":"shop","levelno":40})"},

    // journald, GELF, and the fields that shippers make of a syslog header
    {"PRIORITY", "MESSAGE|__REALTIME_TIMESTAMP|SYSLOG_IDENTIFIER|_PID", kSyslog, R"({"PRIORITY":"3","MESSAGE":"no stock"})"},
    {"level", "short_message|facility", kSyslog, R"({"version":"1.1","short_message":"no stock","level":3})"},
    {"severity", "facility", kSyslog, R"({"facility":1,"severity":3})"},
    {"log.syslog.severity.code", "log.syslog", kSyslog, R"({"log":{"syslog":{"severity":{"code":3}}}})"},

    // Google Cloud Logging
    {"severity", "textPayload|jsonPayload|protoPayload|logName|insertId",
     {{100, 100, kDebug}, {200, 200, kInfo}, {300, 300, kNotice}, {400, 400, kWarn}, {500, 500, kError}, {600, 800, kFatal}},
     R"({"severity":500,"textPayload":"no stock"})"},
    // Monolog
    {"level", "channel context|channel extra",
     {{100, 100, kDebug}, {200, 200, kInfo}, {250, 250, kNotice}, {300, 300, kWarn}, {400, 400, kError}, {500, 600, kFatal}},
     R"({"message":"no stock","context":{},"level":400,"channel":"shop"})"},
    // Nextcloud and ownCloud
    {"level", "reqId remoteAddr app",
     {{0, 0, kDebug}, {1, 1, kInfo}, {2, 2, kWarn}, {3, 3, kError}, {4, 4, kFatal}},
     R"({"reqId":"9c1d","level":3,"remoteAddr":"192.0.2.1","app":"core"})"},
    // The Windows event log
    {"Level", "ProviderName|EventID|EventRecordID",
     {{0, 0, kInfo}, {1, 1, kFatal}, {2, 2, kError}, {3, 3, kWarn}, {4, 4, kInfo}, {5, 5, kTrace}},
     R"({"Id":7,"Level":2,"ProviderName":"Disk"})"},
    // .NET's own logging
    {"LogLevel", "Category EventId", kUpFromTrace, R"({"EventId":1,"LogLevel":4,"Category":"Shop"})"},
    // Azure Application Insights
    {"severityLevel", "itemType|operation_Id|customDimensions",
     {{0, 0, kTrace}, {1, 1, kInfo}, {2, 2, kWarn}, {3, 3, kError}, {4, 4, kFatal}},
     R"({"itemType":"trace","severityLevel":3})"},
    // FoundationDB, whose multiples of ten differ from pino's
    {"Severity", "Machine Type",
     {{0, 5, kDebug}, {10, 10, kInfo}, {20, 30, kWarn}, {40, 40, kError}},
     R"({"Severity":"40","Type":"DiskFull","Machine":"192.0.2.1:4500"})"},

    // Serilog's compact JSON
    {"@t", "@mt|@m", {}, R"({"@t":"2024-03-01T10:00:00Z","@mt":"Opened"})", kInfo},
  };
  // clang-format on
  return kScales;
}

std::string_view chooseLevel(std::span<const std::string_view> values, std::span<const LevelSource> sources) {
  // The more reliably a value gives the level, the lower its rank.
  enum Rank : std::uint8_t { kKnownName, kOnScale, kUnknownName, kBareNumber, kImplied, kNothing };
  Rank best = kNothing;
  std::string_view chosen = kEmpty;
  for (std::size_t i = 0; i < values.size() && best > kKnownName; ++i) {
    const std::string_view value = values[i];
    const auto& [scale, printsAsLogged] = sources[i];
    // Google Cloud writes DEFAULT for a record with no level.
    if (isMissing(value) || (value == "DEFAULT" && !printsAsLogged)) continue;
    const auto consider = [&](Rank rank, std::string_view level) {
      if (rank >= best) return;
      best = rank;
      chosen = level;
    };
    if (scale != nullptr && scale->ranges.empty()) {
      consider(kImplied, nameOf(Level::kInfo));
    } else if (const std::optional<Level> onScale =
                   scale != nullptr ? levelOnScale(value, scale->ranges) : std::nullopt) {
      consider(kOnScale, nameOf(*onScale));
    } else {
      const std::optional<Level> level = levelOf(value);
      consider(isDigit(value[0]) ? kBareNumber : (level ? kKnownName : kUnknownName),
               level && !printsAsLogged ? nameOf(*level) : value);
    }
  }
  return chosen;
}

}  // namespace logmill
