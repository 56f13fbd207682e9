// The loops that touch every byte. Each set of kernels gives the same results; the scalar set is the reference.
// A kernel may read kPadding bytes past the end of a line, and never relies on what it finds there.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/text/text.h"

namespace logmill {

struct ColumnRequest {
  char delimiter = '\t';
  std::vector<std::uint32_t> wanted;  // Column numbers from 0, in ascending order.
  std::vector<Texts*> outputs;        // One for each wanted column.
  std::uint32_t leastColumns = 1;     // The fewest columns in a row. It must cover the last wanted column.
  std::uint32_t mostColumns = 0;      // The most columns that a row may fill, or 0 for no limit.
  std::uint32_t neededColumns = 1;    // The columns that are not optional, for a caller that retries a short row.
  bool hasQuotes = false;             // True for CSV quoting. The output cells keep their quotes.
};

// Returns true if the text holds nothing but empty cells.
inline bool isBlankRow(std::string_view text, char delimiter) {
  return std::all_of(text.begin(), text.end(), [delimiter](char c) { return c == delimiter || isSpace(c); });
}

// The offsets of the parts of an access-log line: client - - [time] "request" 200 size
struct AccessMarks {
  std::uint32_t firstBreak;  // The first space or comma.
  std::uint32_t timeOpen;
  std::uint32_t timeClose;
  std::uint32_t requestClose;
  std::uint32_t sizeStart;
  std::uint32_t sizeEnd;  // 0 if the kernel could not split the line and leaves it to the caller.
};

// A set of ASCII bytes, together with either all non-ASCII bytes or none of them.
class ByteSet {
 public:
  constexpr ByteSet() = default;
  constexpr explicit ByteSet(std::string_view bytes) {
    for (const char byte : bytes) add(byte);
  }

  [[nodiscard]] constexpr ByteSet withRange(int first, int last) const {
    ByteSet set = *this;
    for (int byte = first; byte <= last; ++byte) set.add(static_cast<char>(byte));
    return set;
  }

  constexpr void add(char byte) { byLowNibble_[byte & 15] |= static_cast<std::uint8_t>(1 << (byte >> 4)); }
  void remove(char byte) { byLowNibble_[byte & 15] &= static_cast<std::uint8_t>(~(1 << (byte >> 4))); }
  [[nodiscard]] ByteSet without(const ByteSet& other) const {
    ByteSet set = *this;
    for (std::size_t i = 0; i < byLowNibble_.size(); ++i) set.byLowNibble_[i] &= ~other.byLowNibble_[i];
    set.nonAscii_ &= !other.nonAscii_;
    return set;
  }
  void addNonAscii() { nonAscii_ = true; }

  [[nodiscard]] bool has(char byte) const {
    const auto value = static_cast<std::uint8_t>(byte);
    return value < 0x80 ? (byLowNibble_[value & 15] >> (value >> 4) & 1) != 0 : nonAscii_;
  }
  [[nodiscard]] bool hasNonAscii() const { return nonAscii_; }
  // Returns a table with an entry for each low nibble, which has a bit for each high nibble.
  [[nodiscard]] const std::uint8_t* table() const { return byLowNibble_.data(); }

 private:
  alignas(16) std::array<std::uint8_t, 16> byLowNibble_{};
  bool nonAscii_ = false;
};

// Describes a literal prefix followed by the longest possible run of `least` to `most` bytes of a set.
struct ByteRun {
  static constexpr std::size_t kLongestPrefix = 32;

  std::string_view prefix;
  ByteSet set{};
  std::size_t least = 0;
  std::size_t most = 0;
  const char* upcoming = nullptr;  // Text to prefetch during the match, 64 bytes for each row.
};

// The next words of a batch, and the position at which splitting continues.
struct Words {
  std::size_t size = 0;
  Texts texts;
  PerRow<Row> owners;
  std::size_t nextRow = 0;  // An index into the list of rows.
  std::size_t nextOffset = 0;
};

// Whether the text starts with what could be another spelling of an ASCII character: an escape of a kind that can stand
// for one, a colour code, or the first byte of a no-break space or of a letter that folds to ASCII, as U+212A does. A
// zero byte counts too, since it stands between the letters of UTF-16 that was appended to a log in another encoding.
constexpr bool mayHideAscii(std::string_view text) {
  if (text[0] == '\\') return text.size() > 1 && isAmong(text[1], "ux/'=");
  return text[0] == '\0' || isAmong(text[0], "\x1b\xc2\xc4\xc5\xe2");
}

// More literals than this would take longer to search for than a text takes to parse or to match.
inline constexpr std::size_t kMostLiterals = 6;

struct Kernels {
  std::string_view name;

  // Takes up to a batch of lines, without their LF, from the front of `text`. Returns their number.
  std::size_t (*splitLines)(std::string_view& text, Texts& lines);

  // Fills the request's outputs, and gives kTooManyFields or kTooFewFields to rows of the wrong width. With
  // `hasQuotes`, it gives kMalformed to a row with a quote that is neither around a cell nor doubled within one. Lines
  // must be shorter than kMaxColumns.
  void (*splitColumns)(const ColumnRequest& request, Batch& batch);

  // Finds the first CSV line that opens a quote within a cell or leaves one open. Returns an offset within that line,
  // or kNotFound.
  std::size_t (*findOddQuoting)(std::string_view lines, char delimiter);

  // Fills `words` with the next runs of bytes between ASCII white space. It gives no words once all rows are done.
  void (*splitWords)(const Texts& texts, Rows rows, Words& words);

  void (*markAccess)(const Batch& batch, PerRow<AccessMarks>& marks);

  // Keeps the rows whose text starts with the prefix and the run, and removes both from their text. The run without the
  // prefix is stored in `taken`, unless that is null.
  void (*takeRuns)(const ByteRun& run, Selection& rows, Texts& texts, Texts* taken);

  // Returns how many bytes at the start of the text are in the set.
  std::size_t (*runSize)(const ByteSet& set, std::string_view text);

  // Writes the offset of each byte that is in the set, and returns their number. It may write kPadding extra entries.
  std::size_t (*findBytes)(const ByteSet& set, std::string_view text, std::uint32_t* offsets);

  // Returns the first offset at which one of the literals stands in any letter case, or at which `mayHideAscii` holds.
  // Returns kNotFound if there is none. The newlines before that offset are added to `lines`. There must be
  // from one to kMostLiterals literals, and none may be empty.
  std::size_t (*findLiterals)(std::string_view text, std::span<const std::string> literals, std::uint64_t& lines);
  // Keeps the rows in whose text `findLiterals` finds something, and writes the offset for each.
  void (*keepLiterals)(const Texts& texts, std::span<const std::string> literals, Selection& rows,
                       PerRow<std::uint32_t>& offsets);

  // Copies the text of a JSON string, turning each \" into a quote. It stops at any other escape, a control byte or the
  // string's end, and returns the number of bytes consumed. It may write kPadding bytes past what it copies.
  std::size_t (*copyJsonText)(std::string_view text, char*& to);
};

// Returns the best kernels that this CPU can run, unless `useKernels` has chosen others.
const Kernels& kernels();
// Returns all sets of kernels that this CPU can run, best first.
std::vector<const Kernels*> availableKernels();
// Selects the kernels by name; an unavailable name is a usage error. Call this before any thread starts.
void useKernels(std::string_view name);

const Kernels& scalarKernels();
std::vector<const Kernels*> vectorKernels();

}  // namespace logmill
