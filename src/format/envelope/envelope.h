// What is put around a program's lines on their way to a file: by a container runtime, by syslog, or by the command
// that printed them. Any format may be inside any envelopes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace logmill {

// What the envelopes of one line say.
struct Wrapped {
  enum Part : std::uint8_t {
    kContent,
    kSource,
    kTime,
    kStream,
    kLabels,  // a JSON object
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
    kLevelOfContent = kPartCount,  // if that is plain text. It is found only when it is wanted.
  };

  std::array<std::string_view, kPartCount> parts;
  std::string_view line;     // as a query sees it
  bool hasEnvelope = false;  // other than colours
  bool isPiece = false;      // of a message that the next line of its stream goes on with

  [[nodiscard]] std::string_view content() const { return parts[kContent]; }

  // The outermost envelope that names one wins.
  void nameSource(std::string_view source) {
    if (parts[kSource].empty()) parts[kSource] = source;
  }
};

struct Envelope {
  // An envelope that every line must have, and that cuts a long message into pieces.
  struct Container {
    std::string_view expected;  // what a line looks like, for `inspect`
    // Whether a piece that the file ends on is a record, as when the last output has no newline, or is cut off.
    bool lastPieceIsWhole;
    // A quick look, which may say no of a line that is.
    bool (*isSurelyWhole)(std::string_view line);
    std::string (*wrap)(const Wrapped& wrapped);
    std::string_view startOfObject{};  // of a line whose content starts as a JSON object, if that is a fixed text
  };

  struct NamedPart {
    std::string_view name;
    Wrapped::Part part;
  };

  std::string_view name;
  // Takes it off the content. False, with nothing changed, if it is not there.
  bool (*unwrap)(Wrapped& wrapped, Arena& scratch);
  std::span<const NamedPart> fields{};
  // Whether a line's envelope could hardly be anything else. Null if none could.
  bool (*isEvident)(const Wrapped& wrapped) = nullptr;
  bool replacesLine = false;  // by its content, since it is not meant for people to read
  const Container* container = nullptr;
  bool isMarkup = false;  // it says nothing of a line, and may be on only a few

  // Whether it can lie inside these.
  [[nodiscard]] bool mayFollow(std::span<const std::string> outer) const;
};

// On equal evidence the earlier wins.
std::span<const Envelope* const> envelopeTable();

// Null if there is none.
const Envelope* envelopeNamed(std::string_view name);

// Whether one of the envelopes with these names gives each line a time.
bool givesTime(std::span<const std::string> envelopes);

// Whether two times from envelopes are within so many microseconds of each other, or cannot be read.
bool areCloseInTime(std::string_view earlier, std::string_view later, std::int64_t micros);

extern const Envelope kColourEnvelope, kDockerEnvelope, kCriEnvelope, kKubectlEnvelope, kComposeEnvelope, kGrepEnvelope,
    kNumberedGrepEnvelope, kTimestampsEnvelope, kSyslogEnvelope, kPriorityEnvelope, kWordsEnvelope;

// The text without its ANSI colour codes, which may lie in `scratch`.
std::string_view withoutColours(std::string_view text, Arena& scratch);

// Whether the line is how `tail` and `head` name each of several files: ==> a.log <==
constexpr bool isFileBanner(std::string_view line) { return line.starts_with("==> ") && line.ends_with(" <=="); }

// Whether the line is a remark by the command that printed the log, such as journalctl's "-- Reboot --" or grep's "--".
constexpr bool isRemark(std::string_view line) {
  return line == "--" || (line.starts_with("-- ") && line.ends_with(" --")) || isFileBanner(line);
}

// Takes envelopes off lines. A line may lack any but a container's.
class Unwrapper {
 public:
  explicit Unwrapper(std::span<const std::string> names);

  // Of a bare line, with its padding; null if its container's envelope is bad. The result lasts until the next call,
  // and its texts lie in the line or in `scratch`.
  const Wrapped* unwrap(std::string_view line, Arena& scratch);

 private:
  std::vector<const Envelope*> envelopes_;
  Wrapped wrapped_;
};

}  // namespace logmill
