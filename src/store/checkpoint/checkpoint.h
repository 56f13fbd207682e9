// What the ledger keeps of one log.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "input/split.h"
#include "store/checkpoint/fingerprint.h"

namespace logmill {

// Nanoseconds since 1970, as a file system has them.
using FileTime = std::int64_t;

inline constexpr FileTime kFileSecond = 1'000'000'000;
inline constexpr FileTime kFileHour = 3600 * kFileSecond;
inline constexpr FileTime kFileDay = 24 * kFileHour;

constexpr FileTime fileTimeOf(const timespec& time) { return time.tv_sec * kFileSecond + time.tv_nsec; }
FileTime fileTimeNow();

// Which file it is, under any name. An inode's number is used again, so its birth goes with it where that is known.
struct FileIdentity {
  std::uint64_t inode = 0;
  FileTime birth = 0;

  bool operator==(const FileIdentity&) const = default;
};

// How far a log has been read, and the fingerprint of its text up to there.
struct Progress : ReadPosition {
  Fingerprint fingerprint{};
};

struct Checkpoint {
  Progress position;
  std::string path{};
  // Of a file that must be decoded to be read, once all of it has been: a hash of it as stored. Otherwise 0.
  std::uint64_t archiveHash = 0;
  // The text was the start of another file's, and was counted there. Only a file that is just this long matches.
  bool isCopy = false;
  bool wasGrowing = false;

  // A stored checkpoint may lack the rest. It then has no inode until its log is next seen.
  FileIdentity identity{};
  FileTime modified = 0;
  // A hash of the file's status, if any later change must alter that. Otherwise 0.
  std::uint64_t signature = 0;
  FileTime goneSince = 0;  // 0 if the last run found it

  // Whether it is of an archive that was read whole, and had this fingerprint.
  [[nodiscard]] bool isOfArchive(std::uint64_t other) const { return archiveHash != 0 && archiveHash == other; }
  [[nodiscard]] bool lacksFileIdentity() const { return identity.inode == 0; }
};

void appendCheckpoint(std::string& out, const Checkpoint& checkpoint);
// Throws DamagedBytes.
Checkpoint readCheckpoint(ByteReader& in);

}  // namespace logmill
