// The checkpoint store remembers how far each log has been read, so that each line is read once or else the run stops.
//
// A file whose status has not changed is not opened. The others go through a survey, which finds the checkpoint of each
// file, the files that are only copies, and text that was counted before. Anything that stays ambiguous stops the run.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>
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
  };

  // Makes a split for the unread part of each input. Throws an Error that names the file if it cannot tell whether some
  // lines were counted. No checkpoint changes until `advance`. The splits tell the store where they end, so the store
  // must not be moved while they are read.
  SplitList makeSplits(const std::vector<InputPath>& inputs, const Options& options);

  // Moves each checkpoint to where its split ended. Returns a warning for each log whose end may not have been read.
  std::vector<std::string> advance();

  void write(BlockWriter& writer) const;
  // Throws DamagedBytes.
  void read(BlockReader& reader);

 private:
  // A change that `advance` will make to one checkpoint.
  struct Change {
    std::optional<std::size_t> checkpoint;  // Empty for a new checkpoint.
    Checkpoint next;
    std::optional<std::size_t> split{};  // The split whose end is the new position.
    // For a copy, the original's split, which must read all that the copy holds.
    std::optional<std::size_t> originalSplit{};
    std::vector<std::size_t> appended{};  // The checkpoints of appended logs, which this one replaces.
  };

  class SplitBuilder;

  std::deque<Checkpoint> checkpoints_;
  // Removed files that a follower still holds open, but whose text continues in another file.
  std::set<std::pair<dev_t, ino_t>> superseded_;

  // The remaining members last from `makeSplits` to `advance`.
  std::deque<Change> changes_;
  std::vector<std::optional<Progress>> ends_;  // Where each split ended, or nothing if it was not read.
  std::vector<std::size_t> gone_;
  // Each pair is a copy, and the vanished log whose checkpoint it takes over.
  std::vector<std::pair<std::size_t, std::size_t>> promotedCopies_;
  std::set<std::pair<dev_t, ino_t>> nextSuperseded_;
  std::vector<std::string> warnings_;
  FileTime now_ = 0;
};

}  // namespace logmill
