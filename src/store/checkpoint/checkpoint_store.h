// The checkpoint store remembers how far each log has been read, so that each line is read once or else the run stops.
//
// A log only grows, so a file that starts with all that was read of a log continues it, under any name. Where two files
// of one rotation hold the same text, the longer is read and the other is a copy. All other text is new, unless it has
// lines or times from the fingerprint of a log that was read: then the run stops. Text is evidence only as far as it
// could not have been written twice. Where it could, the files' inodes, times and names decide, or the run stops.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "format/format.h"
#include "input/content.h"
#include "input/paths.h"
#include "input/split.h"
#include "store/blocks.h"
#include "store/checkpoint/checkpoint.h"

namespace logmill {

class CheckpointStore {
 public:
  // Which files are taken as already read to their end.
  enum class FromEnd : std::uint8_t {
    kNever,
    kWhereAmbiguous,
    kEverywhere,
  };

  struct Options {
    Decoding decoding{};
    FormatOptions format{};
    FromEnd fromEnd = FromEnd::kNever;
    // Without this, a corrupt archive fails part-way, after some of its lines have been counted.
    bool checksArchivesFirst = false;
    // When following, a truncated archive is waited for if it has only just been written to. Also, logs with
    // checkpoints come before new ones, since the end of a rotated log was written before the start of the next.
    bool follows = false;

    FileTime now = fileTimeNow();
  };

  struct SplitList {
    std::vector<Split> splits;
    std::vector<std::string> failures;  // A message for each file that cannot be read.
    // A log has just gone missing. It may only have been renamed while the inputs were listed.
    bool missesLog = false;
  };

  // Makes a split for the unread part of each input. Throws an Error that names the file if it cannot tell whether some
  // lines were counted. No checkpoint changes until `advance`. The splits tell the store where they end, so the store
  // must not be moved while they are read.
  SplitList makeSplits(const std::vector<InputPath>& inputs, const Options& options);

  // Moves each checkpoint to where its split ended. Returns a warning for each log whose end may not have been read.
  std::vector<std::string> advance();

  // Returns one warning about all the logs that earlier runs lost and that are still missing, or an empty string.
  [[nodiscard]] std::string earlierLosses() const;

  // A checkpoint holds its log's last record, in case more lines follow. `hidesSecrets` overwrites the secrets in it.
  void write(BlockWriter& writer, bool hidesSecrets = false) const;
  // Throws DamagedBytes.
  void read(BlockReader& reader);

 private:
  // A change that `advance` will make to one checkpoint.
  struct Change {
    std::optional<std::size_t> checkpoint;  // Empty for a new checkpoint.
    Checkpoint next;
    bool awaitsSplit = false;  // The change is dropped unless the split ends, which gives the new position.
    // For a copy, the change of its original, which must have read all that the copy holds.
    const Change* original = nullptr;
    std::vector<std::size_t> appended{};  // The checkpoints of appended logs, which go missing with this change.
    std::string warning{};
  };

  class SplitBuilder;

  std::deque<Checkpoint> checkpoints_;
  // These two last from `makeSplits` to `advance`.
  std::deque<Change> changes_;
  FileTime now_ = 0;
};

}  // namespace logmill
