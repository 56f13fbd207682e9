// The interface for records that span several lines, as a stack trace does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.h"
#include "format/framer.h"

namespace logmill {

// A format's rules for which lines belong together. Each thread needs its own. Every line that is passed in must be
// bare (see `bareLine`), padded and not blank.
class MultilineRules {
 public:
  // Whether a line starts a record.
  enum class Start : std::uint8_t {
    kAlways,
    kUnlessItCompletes,  // Unless it is the second half of a header on the line just above.
    kUnlessItContinues,  // Unless it continues the last record from the same source.
  };

  // The source of a line that names none. Such a line can only continue the line just above it.
  static constexpr std::uint64_t kNoSource = 0;

  virtual ~MultilineRules() = default;

  virtual Start startOf(std::string_view line) = 0;
  virtual bool completes(std::string_view /*lineAbove*/, std::string_view /*line*/) { return false; }
  // Whether `line` continues a record. `header` is the record's line that has its level.
  virtual bool continues(std::string_view header, std::string_view line) = 0;

  // When several programs or streams write to one log, returns how many lines below a record's last line its next line
  // may be. Returns 0 for a log with one source, and `sourceOf` is then not called.
  [[nodiscard]] virtual std::size_t reach() const { return 0; }
  virtual std::uint64_t sourceOf(std::string_view /*line*/) { return kNoSource; }

  // If `line` is a whole record that nothing can continue, returns a placeholder for it: a line with no more than its
  // time, or an empty one. A saved state then need not hold the record's text. Returns nullopt for any other record.
  virtual std::optional<std::string> placeholderFor(std::string_view /*line*/) { return std::nullopt; }
};

constexpr std::string_view firstLineOf(std::string_view text) { return text.substr(0, text.find('\n')); }

// Returns the offset after the end of the line that holds `offset`. There must be at least one line.
constexpr std::size_t endOfLineAt(std::string_view lines, std::size_t offset) {
  return std::min(lines.find('\n', offset), lines.size() - 1) + 1;
}

constexpr bool isIndented(std::string_view line) { return line.starts_with(' ') || line.starts_with('\t'); }

// Whether the line names a call in a stack trace, as Java, .NET, JavaScript and Python print it.
constexpr bool isStackFrame(std::string_view line) {
  return isIndented(line) && (trim(line).starts_with("at ") || trim(line).starts_with("File \""));
}

// Returns the offset of the last of these whole lines such that neither it nor any later line can depend on a line
// before it. Returns 0 if there is none.
std::size_t lastSureCut(MultilineRules& multiline, std::string_view lines);

// Returns such an offset soon after `offset`, or else the end of the lines. `multiline` may be null.
std::size_t sureCutAfter(MultilineRules* multiline, std::string_view lines, std::size_t offset);

// Returns the framer that cuts a log into frames of whole records.
std::unique_ptr<Framer> makeMultilineFramer(std::unique_ptr<MultilineRules> multiline);

}  // namespace logmill
