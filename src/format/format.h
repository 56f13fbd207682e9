// The interface that each log format implements. To add a syntax, define its functions in a file and add a row in
// formats.cpp. A new web log needs only a row in web/servers.cpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/file_format.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/schema.h"
#include "value/number.h"

namespace logmill {

// A padded copy of the first lines of a file. The constructor is in detect.cpp.
struct Sample {
  explicit Sample(std::string_view wholeLines);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;
  ~Sample() = default;

  std::string padded;
  std::string_view text;
  std::vector<std::string_view> lines;  // Without line ends. Blank lines and file banners are left out.
};

// The user's options for how to read the input.
struct FormatOptions {
  std::string format{};                 // Empty if the format is to be detected.
  std::vector<std::string> patterns{};  // For the formats `regex` and `log-format`. Each file uses one pattern.
  // Set when some input fits one of the patterns. A file that fits none may then be read as another kind of log.
  bool allowsOtherFormats = false;
  std::optional<char> delimiter{};  // A space stands for runs of blanks.
  std::optional<bool> header{};
  std::vector<std::string> columns{};
  std::optional<DecimalMark> decimalMark{};
  std::string timeFormat{};  // A layout of times with which an application's records may start.

  // The names that the query uses. A first row that could be either a header or data is the header if it holds one of
  // them.
  std::vector<std::string> queryNames{};
  // Set by --redact. Every name of a secret, such as `password`, then counts as a name that the query uses.
  bool usesSecretNames = false;
  // The fields that the query ranks, as min and max do. They are sampled to tell times from numbers.
  std::vector<std::string> rankedNames{};
  // Set if the query also works without times. Detection then checks whether the time field really holds dates.
  bool checksDates = false;

  // --header and --columns mean that the file is a table, which rules out other formats that its rows could fit.
  [[nodiscard]] bool saysTable() const { return format.empty() && (header == true || !columns.empty()); }
};

// How much one line of a sample adds to the confidence in a file format. Formats and envelopes share this scale.
struct Evidence {
  static constexpr std::size_t kFaint = 2;     // The line has a time somewhere near its start.
  static constexpr std::size_t kAligned = 3;   // The line has as many words as the others.
  static constexpr std::size_t kPossible = 9;  // The line could be a record, or a row of a table.
  static constexpr std::size_t kRow = 10;      // The line has a table's delimiters.
  static constexpr std::size_t kLikely = 12;   // The line has part of a header, such as a level with no time.
  static constexpr std::size_t kWrapped = 19;  // The line has an unmistakable envelope.
  static constexpr std::size_t kSure = 30;     // The line is a whole record.
  // A syslog line is both a whole record and an envelope. With this value, it is read as an envelope only if its
  // content scores more than kLikely.
  static constexpr std::size_t kSyslog = kWrapped + kLikely;
  // No other text looks like the line, so a few such lines outweigh much junk.
  static constexpr std::size_t kCertain = 90;
};

// How well a sample fits a format, and how to read the file in that format.
struct Probe {
  std::size_t lines = 0;       // The number of lines that fit.
  std::size_t confidence = 0;  // The sum of the evidence of those lines.
  // Fills in the format's options in a detection that so far has only the format's name. It is called only for the
  // chosen format, even if no line fits, and while the sample and the options are still alive. May be null.
  std::function<void(Detection& detection)> complete{};

  // Returns this probe, with no confidence unless one line in four fits. Other text may fit some formats by chance.
  [[nodiscard]] Probe ifCommonIn(const Sample& sample) const {
    return {lines, 4 * lines >= sample.lines.size() ? confidence : 0, complete};
  }
};

struct Format {
  // Which envelopes are looked for when the user names the format.
  enum class Envelopes : std::uint8_t {
    kAny,
    kContainers,      // For tables, whose rows could be mistaken for any other envelope.
    kIfMoreLinesFit,  // For patterns, which users write for the lines as they see them.
    kNone,
  };

  std::function<Probe(const Sample& sample, const FormatOptions& options)> probe{};
  Schema (*schema)(const FileFormat& fileFormat) = nullptr;
  std::unique_ptr<Parser> (*parser)(const FileFormat& fileFormat, const ParseRequest& request) = nullptr;
  // The function, or its result, is null if each line is a record by itself.
  std::unique_ptr<Framer> (*framer)(const FileFormat& fileFormat) = nullptr;
  // Used instead of a framer for records that span lines. The function, or its result, may be null.
  std::unique_ptr<MultilineRules> (*multiline)(const FileFormat& fileFormat) = nullptr;
  // For a schema with NAME=value pairs: the part of a record that holds them, if that is not the whole record.
  std::optional<Slot> pairsIn{};
  Envelopes envelopes = Envelopes::kAny;
};

// Counts the lines of the sample that pass the test, and gives each of them `evidence`.
template <typename Test>
Probe probeLines(const Sample& sample, std::size_t evidence, Test fits) {
  const auto lines = static_cast<std::size_t>(std::ranges::count_if(sample.lines, fits));
  return {lines, lines * evidence};
}

// The `Format::parser` of a format that has a parser class of its own.
template <typename OwnParser>
std::unique_ptr<Parser> makeParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return std::make_unique<OwnParser>(fileFormat, request);
}

extern const Format kAccessFormat, kW3cFormat, kCloudfrontFormat, kJsonLinesFormat, kSyslogFormat, kAppFormat,
    kLtsvFormat, kLogfmtFormat, kHiveFormat, kTsvFormat, kCsvFormat, kSpaceFormat, kOneColumnFormat, kTextFormat,
    kRegexFormat, kDirectiveFormat;

}  // namespace logmill
