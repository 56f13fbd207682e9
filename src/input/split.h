// A split is a file, or the rest of one, that the engine is to read. A plain run makes a split for each whole file, the
// checkpoint store for the new part of each file, and a driver for its piece. The engine treats them all alike.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/paths.h"

namespace logmill {

// An offset in a text, with hashes of the text's start and of the bytes before the offset. The hashes identify the same
// text again under any name, compressed or not.
struct Bookmark {
  static constexpr std::size_t kHashedBytes = 4 * kKiB;

  std::uint64_t offset = 0;
  std::uint64_t headHash = 0;
  std::uint64_t tailHash = 0;

  auto operator<=>(const Bookmark&) const = default;  // NOLINT(modernize-use-nullptr): it sees the 0 in <=>
};

// The first bytes of a file as it is stored. A file that no longer starts with them has been emptied or rewritten.
struct StoredStart {
  std::size_t size = 0;
  std::uint64_t hash = checksum("");

  [[nodiscard]] bool isStartOf(std::string_view bytes) const { return checksum(bytes.substr(0, size)) == hash; }
};

// How far a file has been read, and all that is needed to read on from there.
struct ReadPosition {
  Bookmark bookmark{};
  std::uint64_t lines = 0;
  std::string framerState{};
  bool hasUnread = false;       // Some text is unread: an unfinished last record, or the rest after an error.
  bool endsInRecord = false;    // An unfinished last record was counted, since its file was taken to be complete.
  std::uint64_t sampleEnd = 0;  // How much of the file's start decided its format. 0 until it has had a record.
};

// The first and the last bytes of the text that has been read. They may overlap, and last only while its reader does.
struct TextEnds {
  std::string_view head;
  std::string_view tail;
  std::uint64_t preambleBytes = 0;  // The size of the titles and the header with which the text starts.
};

struct Split {
  InputPath file;
  ReadPosition begin{};

  // If set, a later split may begin where this one ends, and a worker calls this with that position. The file must then
  // still be the one that was listed, and have `start`. If not, nothing is read and nothing is called.
  std::function<void(const ReadPosition& end, const TextEnds& text)> onEnd{};
  // If set, this is called before `onEnd` with each run of lines in order, and with its offset in the text.
  std::function<void(std::uint64_t offset, std::string_view lines)> onLines{};
  StoredStart start{};
  bool mayGrow = false;    // An unfinished last record is left for the later split.
  bool isSkipped = false;  // The text is read only to find its end, and none of its lines are counted.

  bool isPiece = false;  // The file holds only some of a log's lines, and other processes read the rest.
  // If set, the piece comes from the middle of a plain log, and its format is detected in this file instead.
  std::string formatFrom{};
};

// A file was renamed, removed or cut after it was listed, so what was concluded about it may not hold.
class FileChanged : public Error {
 public:
  explicit FileChanged(const std::string& name)
      : Error(ExitCode::kIo, concat(printable(name), ": it keeps changing while it is examined; run again")) {}
};

}  // namespace logmill
