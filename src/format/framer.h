// A framer is the part of a format that carries state from line to line. It sees a file's lines in order, on one thread
// at a time, and cuts them into frames that any worker can parse independently.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/text/text.h"
#include "format/file_format.h"

namespace logmill {

// Returns the "bare" line: without CRs at its end, and without the NULs and byte-order mark that joining files can
// leave at its start.
constexpr std::string_view bareLine(std::string_view line) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  while (line.starts_with('\0')) line.remove_prefix(1);
  consume(line, "\xef\xbb\xbf");
  return line;
}

// Removes the last line from `lines`, which are whole lines, and returns it bare.
constexpr std::string_view takeLastLine(std::string_view& lines) {
  std::string_view line = lines.substr(lines.size() < 2 ? 0 : lines.rfind('\n', lines.size() - 2) + 1);
  lines.remove_suffix(line.size());
  return bareLine(takeUntil(line, '\n'));
}

// The position in a frame of a record that spans lines.
struct Join {
  std::size_t offset;
  std::size_t size;

  bool operator==(const Join&) const = default;
};

// The records in the frames must not depend on how the lines were divided among the calls to `frame`.
class Framer {
 public:
  enum class Ending : std::uint8_t {
    kMoreFollows,
    kMoreMayCome,  // More lines may come in a later run, or after a pause.
    kAtCut,        // More lines follow, but an earlier run has shown that they depend on none of these.
    kFinal,
  };

  static constexpr bool isEnd(Ending ending) { return ending == Ending::kAtCut || ending == Ending::kFinal; }

  struct Frame {
    std::size_t size = 0;                            // The size of the lines that were taken. 0 asks for more lines.
    std::shared_ptr<const FileFormat> fileFormat{};  // Null unless it differs from the file's own.
    std::vector<Join> joins{};
    std::optional<std::string> rewritten{};  // Lines to parse instead of those taken, one for each.
    // Whole lines from earlier frames that the first records here may depend on, as a crash does for its time.
    std::string context{};
    // Set if the lines came after a pause and continue a record from an earlier frame. It holds that record.
    std::string recordAbove{};
    bool isSkipped = false;  // The lines are the rest of a record that was too long.
    // No line was taken. `rewritten` is a record whose lines were all skipped in earlier frames.
    bool isRemainder = false;
  };

  virtual ~Framer() = default;

  // Takes a frame from the start of `lines`, which must be padded. Their first `knownPlain` bytes have already passed
  // `plainSize`.
  virtual Frame frame(std::string_view lines, std::size_t knownPlain, Ending ending) = 0;

  // Whether the framer must see every line, though few of them affect it. Only then is `plainSize` worth calling.
  [[nodiscard]] virtual bool passesOverLines() const { return false; }
  // Returns the size of the leading lines that cannot affect the framer, whatever its state. `lines` must be padded.
  // Any thread may call this at any time, so the work can be done without the file's lock.
  [[nodiscard]] virtual std::size_t plainSize(std::string_view /*lines*/) const { return 0; }

  // Tells the framer that the reader has skipped this many NULs at the start of a line.
  virtual void skip(std::uint64_t /*size*/) {}

  // At the end of the file, returns a rewritten line for a record that was left open. Call it until it returns nullopt.
  virtual std::optional<std::string> remainder() { return std::nullopt; }

  // Whether the framer has taken pieces of a record that `remainder` would return.
  [[nodiscard]] virtual bool holdsPieces() const { return false; }

  // These two save and restore the framer's state, so that a later run can resume at this point.
  [[nodiscard]] virtual std::string state() const { return ""; }
  virtual void restore(ByteReader /*state*/) {}
};

}  // namespace logmill
