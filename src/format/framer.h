// The part of a format that carries state from line to line. It sees a file's lines in order, on one thread at a
// time, and turns them into pieces that any worker can parse alone.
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

// A line without the CRs at its end, or the NULs and byte-order mark that joining files can leave at its start.
constexpr std::string_view bareLine(std::string_view line) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  while (line.starts_with('\0')) line.remove_prefix(1);
  consume(line, "\xef\xbb\xbf");
  return line;
}

// Removes the last of some whole lines, and returns it bare.
constexpr std::string_view takeLastLine(std::string_view& lines) {
  std::string_view line = lines.substr(lines.size() < 2 ? 0 : lines.rfind('\n', lines.size() - 2) + 1);
  lines.remove_suffix(line.size());
  return bareLine(takeUntil(line, '\n'));
}

// A record that spans lines, by its place in a piece.
struct Join {
  std::size_t offset;
  std::size_t size;

  bool operator==(const Join&) const = default;
};

// The pieces must not depend on how the lines were handed over.
class Framer {
 public:
  enum class Ending : std::uint8_t {
    kMoreFollows,
    kMoreMayCome,  // in a later run, or after a pause
    kFinal,
  };

  struct Frame {
    std::size_t size = 0;                            // of the lines taken; 0 asks for more of them
    std::shared_ptr<const FileFormat> fileFormat{};  // if not the file's
    std::vector<Join> joins{};
    std::optional<std::string> rewritten{};  // one line for each taken, to parse in their place
    // Whole lines from earlier pieces, which the first records here may depend on, as a crash does for its time.
    std::string context{};
    // The lines came after a pause, and are the rest of this record, which an earlier piece ended with.
    std::string recordAbove{};
    bool isSkipped = false;  // they are the rest of a record that was too long
    // No line was taken. `rewritten` is a record whose lines were all skipped in earlier pieces.
    bool isRemainder = false;
  };

  virtual ~Framer() = default;

  // The lines have their padding. Their first `knownPlain` bytes have passed `plainSize`.
  virtual Frame frame(std::string_view lines, std::size_t knownPlain, Ending ending) = 0;

  // Whether it must see every line, though few concern it. Only then is `plainSize` worth asking.
  [[nodiscard]] virtual bool passesOverLines() const { return false; }
  // The size of the first lines that do not concern it, wherever they stand. The lines have their padding. Any thread
  // may ask at any time, which takes that work out from under the file's lock.
  [[nodiscard]] virtual std::size_t plainSize(std::string_view /*lines*/) const { return 0; }

  // The reader has passed over this many NULs at the start of a line.
  virtual void skip(std::uint64_t /*size*/) {}

  // At the end of the file: one more rewritten line for a record that was left open, until there is none.
  virtual std::optional<std::string> remainder() { return std::nullopt; }

  // Whether it has taken pieces of a record that `remainder` would give.
  [[nodiscard]] virtual bool holdsPieces() const { return false; }

  // For a later run that resumes here.
  [[nodiscard]] virtual std::string state() const { return ""; }
  virtual void restore(ByteReader /*state*/) {}
};

}  // namespace logmill
