// What the ledger keeps of one log.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "input/line_reader.h"
#include "input/sketch.h"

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

// How far a file has been read, and what is needed to go on from there.
struct Position {
  Bookmark bookmark;
  std::uint64_t lines = 0;
  std::string framerState{};
  bool hasUnread = false;     // an unfinished last record, or whatever a failure left
  bool endsInRecord = false;  // one that was unfinished, and was counted since its file was taken to be over
  // Once the log has had a record: how much of its start its reading was made from. Otherwise 0.
  std::uint64_t sampleEnd = 0;
  Fingerprint fingerprint{};
};

struct Checkpoint {
  Position position;
  std::string path{};
  // Of a file that must be decoded to be read, once all of it has been: a hash of it as stored. Otherwise 0.
  std::uint64_t archiveHash = 0;
  // The text was the start of another file's, and was counted there. Only a file that is just this long matches.
  bool isCopy = false;
  bool wasGrowing = false;

  // Version 1 had none of the rest, so its marks have no inode until their logs are next seen.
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
Checkpoint readCheckpoint(ByteReader& in, std::uint32_t version);

}  // namespace logmill
