// What each log format provides. A new syntax is a file that defines its functions, and a row in formats.cpp. A new web
// log is only a row in web/servers.cpp.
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

// The first lines of a file, in a copy that has its padding.
struct Sample {
  explicit Sample(std::string_view wholeLines);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;
  ~Sample() = default;

  std::string padded;
  std::string_view text;
  std::vector<std::string_view> lines;  // without blank ones and line ends
};

// What the user said of the input.
struct FormatOptions {
  std::string format{};                 // empty to detect it
  std::vector<std::string> patterns{};  // of the formats `regex` and `log-format`, of which each file takes one
  // Some input fits one of the patterns, so a file that fits none may be read as the other kind of log that it is.
  bool allowsOtherFormats = false;
  std::optional<char> delimiter{};  // a space stands for runs of blanks
  std::optional<bool> header{};
  std::vector<std::string> columns{};
  std::optional<DecimalMark> decimalMark{};
  std::string timeFormat{};  // with which an application's records may start

  // The one thing that a query has a say in: a first row that could be either header or data is the header if it
  // holds one of these.
  std::vector<std::string> queryNames{};

  // --header and --columns say that the file is a table, which rules out the formats that a table's rows could fit.
  [[nodiscard]] bool saysTable() const { return format.empty() && (header == true || !columns.empty()); }
};

// What one line of a sample adds to the confidence in a reading. Formats and envelopes share this one scale.
struct Evidence {
  static constexpr std::size_t kFaint = 2;     // it has a time somewhere near its start
  static constexpr std::size_t kAligned = 3;   // it has as many words as the others
  static constexpr std::size_t kPossible = 9;  // it could be a record, or a row of a table
  static constexpr std::size_t kRow = 10;      // it has a table's delimiters
  static constexpr std::size_t kLikely = 12;   // it has a part of a header, such as a level with no time
  static constexpr std::size_t kWrapped = 19;  // it has what could hardly be anything but an envelope
  static constexpr std::size_t kSure = 30;     // it is a whole record
  // A line of syslog is a whole record, and also an envelope. It is taken for the second only around a log that is
  // more than likely.
  static constexpr std::size_t kSyslog = kWrapped + kLikely;
  static constexpr std::size_t kCertain = 90;  // no other text has its shape, so a few such lines outweigh much junk
};

// How well a sample fits a format, and how the file would be read as that.
struct Probe {
  std::size_t lines = 0;       // that fit
  std::size_t confidence = 0;  // the sum of their evidence
  // Fills in the format's options, in a detection that so far has only its name. It is called only for the format that
  // is chosen, even if no line fits, and while the sample and the options last. It may be null.
  std::function<void(Detection& detection)> complete{};

  // For a format whose lines other text may have by chance: no confidence unless one line in four fits.
  [[nodiscard]] Probe ifCommonIn(const Sample& sample) const {
    return {lines, 4 * lines >= sample.lines.size() ? confidence : 0, complete};
  }
};

struct Format {
  // Which envelopes are looked for where the user names the format.
  enum class Envelopes : std::uint8_t {
    kAny,
    kContainers,      // the lines of a table could seem to have any other
    kIfMoreLinesFit,  // the format is meant for the lines as one sees them
    kNone,
  };

  std::function<Probe(const Sample& sample, const FormatOptions& options)> probe{};
  Schema (*schema)(const FileFormat& fileFormat) = nullptr;
  std::unique_ptr<Parser> (*parser)(const FileFormat& fileFormat, const ParseRequest& request) = nullptr;
  // It, or what it returns, is null if each line stands alone.
  std::unique_ptr<Framer> (*framer)(const FileFormat& fileFormat) = nullptr;
  // In place of a framer, for records that run on over the lines below them. It too may be null, or return null.
  std::unique_ptr<MultilineRules> (*multiline)(const FileFormat& fileFormat) = nullptr;
  // For a schema that has pairs: the part of a record that holds them, if that is not all of it.
  std::optional<Slot> pairsIn{};
  Envelopes envelopes = Envelopes::kAny;
};

// The lines of the sample that pass the test, each with that evidence.
template <typename Test>
Probe probeLines(const Sample& sample, std::size_t evidence, Test fits) {
  const auto lines = static_cast<std::size_t>(std::count_if(sample.lines.begin(), sample.lines.end(), fits));
  return {lines, lines * evidence};
}

extern const Format kAccessFormat, kW3cFormat, kCloudfrontFormat, kJsonLinesFormat, kSyslogFormat, kAppFormat,
    kLtsvFormat, kLogfmtFormat, kHiveFormat, kTsvFormat, kCsvFormat, kSpaceFormat, kOneColumnFormat, kTextFormat,
    kRegexFormat, kDirectiveFormat;

}  // namespace logmill
