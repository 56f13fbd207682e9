// Which texts have been read, and how far. With it, each line of a set of logs is read once, or the run stops.
//
// A file whose status has not changed is not opened. The others go through a survey, which finds the log that each is,
// the files that are only copies, and text that was counted before. Whatever that leaves in doubt stops the run.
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
  enum class FromEnd : std::uint8_t {
    kNever,
    kWhereInDoubt,
    kEverywhere,
  };

  struct Options {
    Decoding decoding{};
    FormatOptions format{};
    FromEnd fromEnd = FromEnd::kNever;
    // Otherwise one that is corrupt fails part-way, when some of its lines have been counted.
    bool checksArchivesFirst = false;
    // Then an archive that is cut off is waited for, if it has only just been written to. And logs that were begun come
    // before new ones, since the end of a rotated log was written before the start of the next.
    bool follows = false;

    FileTime now = fileTimeNow();
  };

  struct Plan {
    std::vector<Split> splits;
    std::vector<std::string> failures;  // of files that cannot be read
  };

  // Throws Error, naming the file, where it cannot tell whether lines were counted. Nothing changes until `advance`.
  // The splits tell the store where they end, so it must not move while they are read.
  Plan plan(const std::vector<InputPath>& inputs, const Options& options);

  // Moves each checkpoint to where its split ended. Returns a warning for each log whose end may not have been read.
  std::vector<std::string> advance();

  void write(BlockWriter& writer) const;
  // Throws DamagedBytes.
  void read(BlockReader& reader);

 private:
  // What `advance` is to make of one mark.
  struct Change {
    std::optional<std::size_t> checkpoint;  // none for a new one
    Checkpoint next;
    std::optional<std::size_t> split{};          // that gives its position
    std::optional<std::size_t> originalSplit{};  // of a copy: one that must have read all that it holds
    std::vector<std::size_t> appended{};         // marks that it takes the place of
  };

  class Planner;

  std::deque<Checkpoint> checkpoints_;
  std::set<std::pair<dev_t, ino_t>> superseded_;  // removed files that a follower holds, whose text went on elsewhere

  // Between `plan` and `advance`.
  std::deque<Change> changes_;
  std::vector<std::optional<Progress>> ends_;  // Where each split ended, or nothing if it was not read.
  std::vector<std::size_t> gone_;
  std::vector<std::pair<std::size_t, std::size_t>> heirs_;  // a copy, and the log that it is now all that is left of
  std::set<std::pair<dev_t, ino_t>> nextSuperseded_;
  std::vector<std::string> losses_;
  FileTime now_ = 0;
};

}  // namespace logmill
