// The loops that touch every byte. Each set of kernels gives the same results; the scalar set is the reference.
// A kernel may read kPadding bytes past the end of a line, and never relies on what it finds there.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/text/text.h"

namespace logmill {

struct ColumnRequest {
  char delimiter = '\t';
  std::vector<std::uint32_t> wanted;  // column numbers from 0, rising
  std::vector<Texts*> outputs;        // one for each
  std::uint32_t leastColumns = 1;     // at least enough for the last one wanted
  std::uint32_t mostColumns = 0;      // that may be filled; 0 for any number
  std::uint32_t neededColumns = 1;    // for whoever reads a short row again: so many are not optional
  bool hasQuotes = false;             // as in CSV; the cells keep them
};

// Whether the text holds nothing but empty cells.
inline bool isBlankRow(std::string_view text, char delimiter) {
  return std::all_of(text.begin(), text.end(), [delimiter](char c) { return c == delimiter || isSpace(c); });
}

// Where the parts of an access-log line lie: client - - [time] "request" 200 size
struct AccessMarks {
  std::uint32_t firstBreak;  // the first space or comma
  std::uint32_t timeOpen;
  std::uint32_t timeClose;
  std::uint32_t requestClose;
  std::uint32_t sizeStart;
  std::uint32_t sizeEnd;  // 0 if the line is not of the plainest kind, and is left to the caller
};

// A set of ASCII bytes, with either all the other bytes or none of them.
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
  void addNonAscii() { nonAscii_ = true; }

  [[nodiscard]] bool has(char byte) const {
    const auto value = static_cast<std::uint8_t>(byte);
    return value < 0x80 ? (byLowNibble_[value & 15] >> (value >> 4) & 1) != 0 : nonAscii_;
  }
  [[nodiscard]] bool hasNonAscii() const { return nonAscii_; }
  // For each low nibble, a bit for each high nibble.
  [[nodiscard]] const std::uint8_t* table() const { return byLowNibble_.data(); }

 private:
  alignas(16) std::array<std::uint8_t, 16> byLowNibble_{};
  bool nonAscii_ = false;
};

// A literal prefix, and then as many bytes of a set as there are, up to `most`. There must be at least `least`.
struct ByteRun {
  static constexpr std::size_t kLongestPrefix = 32;

  std::string_view prefix;
  ByteSet set{};
  std::size_t least = 0;
  std::size_t most = 0;
  const char* upcoming = nullptr;  // text to prefetch meanwhile, 64 bytes for each row
};

// A piece of a batch's words, and how far the batch has been split.
struct Words {
  std::size_t size = 0;
  Texts texts;
  PerRow<Row> owners;
  std::size_t nextRow = 0;  // an index into the rows
  std::size_t nextOffset = 0;
};

struct Kernels {
  std::string_view name;

  // Takes up to a batch of lines, without their LF, from the front of `text`. Returns their number.
  std::size_t (*splitLines)(std::string_view& text, Texts& lines);

  // Fills the request's outputs. Gives kTooManyFields or kTooFewFields to rows of the wrong width. With `hasQuotes` it
  // gives kMalformed to those that have a quote elsewhere than around a cell or doubled within one. Lines must be
  // shorter than kMaxColumns.
  void (*splitColumns)(const ColumnRequest& request, Batch& batch);

  // Finds the first line of CSV that opens a quote within a cell or leaves one open. Returns a place in that line, or
  // kNotFound.
  std::size_t (*findOddQuoting)(std::string_view lines, char delimiter);

  // Fills `words` with the next runs of bytes between ASCII white space; with none when all are done.
  void (*splitWords)(const Texts& texts, Rows rows, Words& words);

  void (*markAccess)(const Batch& batch, PerRow<AccessMarks>& marks);

  // Keeps the rows whose text starts with the run, and removes it from their text. What follows the prefix goes to
  // `taken`, unless that is null.
  void (*takeRuns)(const ByteRun& run, Selection& rows, Texts& texts, Texts* taken);

  // How many bytes at the start of the text are in the set.
  std::size_t (*runSize)(const ByteSet& set, std::string_view text);

  // Writes the offset of each byte that is in the set, and returns their number. It may write kPadding more.
  std::size_t (*findBytes)(const ByteSet& set, std::string_view text, std::uint32_t* places);

  // The first place at which the literal stands in any letter case, or a byte that is not ASCII; or kNotFound. The
  // literal is not empty.
  std::size_t (*findLiteral)(std::string_view text, std::string_view literal);

  // Copies the text of a JSON string, with a quote for each \", up to any other escape, a control byte or its end.
  // Returns the bytes taken. It may write kPadding bytes past what it copies.
  std::size_t (*copyJsonText)(std::string_view text, char*& to);
};

// The best that this CPU can run, unless `useKernels` has chosen others.
const Kernels& kernels();
// Best first.
std::vector<const Kernels*> availableKernels();
// A name that is not available is a usage error. Call before any thread starts.
void useKernels(std::string_view name);

const Kernels& scalarKernels();
std::vector<const Kernels*> vectorKernels();

}  // namespace logmill
