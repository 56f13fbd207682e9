// Records that run on over the lines below them, as a stack trace does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// A format's rules for which lines belong together. One for each thread. Every line that it is given is bare, is not
// blank, and has its padding.
class MultilineRules {
 public:
  // Whether a line starts a record.
  enum class Start : std::uint8_t {
    kAlways,
    kUnlessItCompletes,  // the header on the line just above it
    kUnlessItContinues,  // the last record of its source
  };

  // The source of a line that names none, and so can only go on with the line just above it.
  static constexpr std::uint64_t kNoSource = 0;

  virtual ~MultilineRules() = default;

  virtual Start startOf(std::string_view line) = 0;
  virtual bool completes(std::string_view /*lineAbove*/, std::string_view /*line*/) { return false; }
  // `header` is the line of the record that has its level.
  virtual bool continues(std::string_view header, std::string_view line) = 0;

  // Where several programs or streams write to one log: how far below a record's last line its next one may stand. It
  // is 0 for a log with one source, where `sourceOf` is not asked.
  [[nodiscard]] virtual std::size_t reach() const { return 0; }
  virtual std::uint64_t sourceOf(std::string_view /*line*/) { return kNoSource; }

  // For a record of one line that nothing can continue, a line that gives no more than its time, or an empty one. A
  // state then need not hold the record's text. Nothing for any other record.
  virtual std::optional<std::string> standInFor(std::string_view /*line*/) { return std::nullopt; }
};

constexpr bool isIndented(std::string_view line) { return line.starts_with(' ') || line.starts_with('\t'); }

// Whether the line names a call in a stack trace, as Java, .NET, JavaScript and Python print it.
constexpr bool isStackFrame(std::string_view line) {
  return isIndented(line) && (trim(line).starts_with("at ") || trim(line).starts_with("File \""));
}

}  // namespace logmill
