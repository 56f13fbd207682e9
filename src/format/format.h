// What each log format provides. A new format is a file that defines its functions, and a line in detect.cpp.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "format/layout.h"

namespace logmill {

// The first lines of a file.
struct Sample {
  explicit Sample(std::string_view wholeLines);

  std::string_view text;
  std::vector<std::string_view> lines;  // without blank ones and line ends
};

// What the user said of the input, and what the query needs from it.
struct FormatOptions {
  std::string format;             // empty to detect it
  std::optional<char> delimiter;  // a space stands for runs of blanks
  std::optional<bool> header;
  std::vector<std::string> columns;
  std::shared_ptr<const Layout> givenLayout;  // from --regex or --log-format

  std::vector<std::string> names;   // fields that the query uses, other than by number
  std::vector<std::string> wishes;  // more, which it would use if the file had them all
  std::size_t highestColumn = 0;    // that the query uses by number
  bool needsTime = false;           // from whichever field holds it
};

// The part of a format that carries state from line to line. It sees a file's lines in order, on one thread at a
// time, and turns them into pieces that any worker can parse alone.
class Framer {
 public:
  enum class Ending : std::uint8_t {
    kMoreFollows,
    kMoreMayCome,  // in a later run
    kFinal,
  };

  struct Frame {
    std::size_t size = 0;                    // of the lines taken; 0 asks for more of them
    std::shared_ptr<const Layout> layout{};  // if not the file's
    // Records that span lines, as offset and size.
    std::vector<std::pair<std::size_t, std::size_t>> joins{};
    std::optional<std::string> rewritten{};  // one line for each taken, to parse in their place
  };

  virtual ~Framer() = default;
  virtual Frame frame(std::string_view lines, Ending ending) = 0;
  // The reader has passed over this many NULs at the start of a line.
  virtual void skip(std::uint64_t /*size*/) {}
  // At the end of the file: one more rewritten line for a record that was left open, until there is none.
  virtual std::optional<std::string> remainder() { return std::nullopt; }
  // For a later run that resumes here.
  [[nodiscard]] virtual std::string state() const { return ""; }
  virtual void restore(ByteReader /*state*/) {}
};

// How to read one file.
struct Reading {
  std::shared_ptr<const Layout> layout;
  std::unique_ptr<Framer> framer{};  // null if each line stands alone
  std::size_t preambleBytes = 0;     // titles and the header
  std::string evidence{};            // why it is read this way, for `inspect`
  bool headerIsGuess = false;
};

// `count` says how many of the sample's lines are of the format; `open` may assume nothing about them.
struct Format {
  std::size_t (*count)(const Sample& sample);
  Reading (*open)(const Sample& sample, const FormatOptions& options);
};

template <bool (*kRecognises)(std::string_view line)>
std::size_t countLines(const Sample& sample) {
  return static_cast<std::size_t>(std::count_if(sample.lines.begin(), sample.lines.end(), kRecognises));
}

extern const Format kAccessFormat, kAlbFormat, kS3Format, kHaproxyFormat, kW3cFormat, kCloudfrontFormat, kCaddyFormat,
    kTraefikFormat, kDockerFormat, kCriFormat, kJsonLinesFormat, kSyslogFormat, kLtsvFormat, kLogfmtFormat, kHiveFormat,
    kTsvFormat, kCsvFormat, kSpaceFormat, kTextFormat;

}  // namespace logmill
