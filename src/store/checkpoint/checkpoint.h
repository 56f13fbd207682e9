// A checkpoint is what the checkpoint store keeps about one log.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "input/split.h"
#include "store/checkpoint/fingerprint.h"

namespace logmill {

// A time in nanoseconds since 1970, as file systems keep it.
using FileTime = std::int64_t;

inline constexpr FileTime kFileSecond = 1'000'000'000;
inline constexpr FileTime kFileHour = 3600 * kFileSecond;
inline constexpr FileTime kFileDay = 24 * kFileHour;

constexpr FileTime fileTimeOf(const timespec& time) { return time.tv_sec * kFileSecond + time.tv_nsec; }
FileTime fileTimeNow();

// Identifies a file under any name. Inode numbers are reused, so the file's birth time is included where it is known.
struct FileIdentity {
  std::uint64_t inode = 0;
  FileTime birth = 0;

  bool operator==(const FileIdentity&) const = default;
};

// How far a log has been read, and the fingerprint of its text up to there.
struct Progress : ReadPosition {
  Fingerprint fingerprint{};
};

// Whether a log that went missing had lines that were not read.
enum class Loss : std::uint8_t { kNone, kPossible, kCertain };

struct Checkpoint {
  Progress position;
  std::string path{};
  std::string livePath{};  // For a rotated log, the path of its live log, if that has been seen.
  // A hash of the stored bytes, if the file needs decoding and has been read to its end. Otherwise 0.
  std::uint64_t archiveHash = 0;
  // The text was the start of another file's, and was counted there. Only a file of exactly this length continues it.
  bool isCopy = false;
  bool wasGrowing = false;

  FileIdentity identity{};  // An upgraded checkpoint may have none until its log is next seen.
  FileTime modified = 0;
  // A hash of the file's status, if any later change to the file is sure to alter it. Otherwise 0.
  std::uint64_t signature = 0;
  FileTime goneSince = 0;  // When the log went missing, or 0 if the last run found it.
  Loss loss = Loss::kNone;

  [[nodiscard]] const Bookmark& bookmark() const { return position.bookmark; }
  [[nodiscard]] const Fingerprint& fingerprint() const { return position.fingerprint; }
  // Whether the checkpoint belongs to an archive that was read whole and had this archive hash.
  [[nodiscard]] bool isOfArchive(std::uint64_t other) const { return archiveHash != 0 && archiveHash == other; }
  [[nodiscard]] bool lacksFileIdentity() const { return identity.inode == 0; }
};

void appendCheckpoint(std::string& out, const Checkpoint& checkpoint);
// Throws DamagedBytes.
Checkpoint readCheckpoint(ByteReader& in);

}  // namespace logmill
