// An envelope is what is put around a program's lines on their way to a file: by a container runtime, by syslog, or by
// the command that printed them. Any format may be inside any envelopes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace logmill {

// One line, split into its content and the parts of its envelopes.
struct Wrapped {
  enum Part : std::uint8_t {
    kContent,
    kSource,
    kTime,
    kStream,
    kLabels,  // A JSON object.
    kContainer,
    kPri,
    kFacilityAndLevel,
    kHost,
    kApp,
    kPid,
    kMsgid,
    kData,
    kRepeats,
    kPartCount,
    kLevelOfContent = kPartCount,  // The level in a content of plain text. It is found only when it is wanted.
  };

  std::array<std::string_view, kPartCount> parts;
  std::string_view line;     // The line as a query sees it.
  bool hasEnvelope = false;  // The line has an envelope other than colours.
  bool isPiece = false;      // The content is a piece of a message that the next line of its stream continues.

  [[nodiscard]] std::string_view content() const { return parts[kContent]; }

  // Sets the source, unless an outer envelope has already set it.
  void nameSource(std::string_view source) {
    if (parts[kSource].empty()) parts[kSource] = source;
  }
};

struct Envelope {
  // A container runtime's envelope. Every line must have it, and it cuts a long message into pieces.
  struct Container {
    std::string_view expected;  // What a line looks like, for `inspect`.
    // Whether a piece at the end of the file is a record, as when the last output had no newline. If not, the piece is
    // a truncated record.
    bool lastPieceIsWhole;
    // A quick test of whether a line holds a whole message. It may return false for a line that does.
    bool (*isSurelyWhole)(std::string_view line);
    std::string (*wrap)(const Wrapped& wrapped);
    std::string_view startOfObject{};  // The fixed start, if any, of a line whose content is a JSON object.
  };

  struct NamedPart {
    std::string_view name;
    Wrapped::Part part;
  };

  std::string_view name;
  // Removes the envelope from the content. Returns false, and changes nothing, if the envelope is not there.
  bool (*unwrap)(Wrapped& wrapped, Arena& scratch);
  std::span<const NamedPart> fields{};
  // Whether the envelope on a line is unmistakable. Null if it always is.
  bool (*isEvident)(const Wrapped& wrapped) = nullptr;
  // A query sees the content as the line, since the envelope is not meant for people to read.
  bool replacesLine = false;
  const Container* container = nullptr;
  bool isMarkup = false;  // The envelope carries no data, and may be on only a few lines.

  // Whether this envelope can be inside the envelopes with these names.
  [[nodiscard]] bool mayFollow(std::span<const std::string> outer) const;
};

// On equal evidence the earlier envelope wins.
std::span<const Envelope* const> envelopeTable();

// Returns null if no envelope has that name.
const Envelope* envelopeNamed(std::string_view name);

// Whether one of the envelopes with these names gives each line a time.
bool givesTime(std::span<const std::string> envelopes);

// Whether `later` is at most `micros` microseconds after `earlier`. Also true if either time cannot be parsed.
bool areCloseInTime(std::string_view earlier, std::string_view later, std::int64_t micros);

extern const Envelope kColourEnvelope, kDockerEnvelope, kCriEnvelope, kKubectlEnvelope, kComposeEnvelope, kGrepEnvelope,
    kNumberedGrepEnvelope, kTimestampsEnvelope, kSyslogEnvelope, kPriorityEnvelope, kWordsEnvelope;

// Returns the text without its ANSI colour codes. The result may be stored in `scratch`.
std::string_view withoutColours(std::string_view text, Arena& scratch);

// Whether the line is one that `tail` and `head` print to name each of several files: ==> a.log <==
constexpr bool isFileBanner(std::string_view line) { return line.starts_with("==> ") && line.ends_with(" <=="); }

// Whether the line is a remark by the command that printed the log, such as journalctl's "-- Reboot --" or grep's "--".
constexpr bool isRemark(std::string_view line) {
  return line == "--" || (line.starts_with("-- ") && line.ends_with(" --")) || isFileBanner(line);
}

// Removes envelopes from lines. A line may lack any envelope except a container's.
class Unwrapper {
 public:
  explicit Unwrapper(std::span<const std::string> names);

  // `line` must be bare and padded. Returns null if its container's envelope is bad. The result is valid until the next
  // call, and its texts point into the line or into `scratch`.
  const Wrapped* unwrap(std::string_view line, Arena& scratch);

 private:
  std::vector<const Envelope*> envelopes_;
  Wrapped wrapped_;
};

}  // namespace logmill
