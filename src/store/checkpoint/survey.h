// A survey holds what one run has found out about how the input files relate to the checkpoints.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/log_file.h"
#include "store/checkpoint/log_locator.h"

namespace logmill {

struct Survey {
  struct Entry {
    LogFile file;
    std::optional<std::size_t> checkpoint{};  // The checkpoint from which the file continues.
    bool isSameFile = false;                  // The checkpoint was made from this very file.
    const Entry* original = nullptr;          // Set if the text is only the start of that other entry's.
    bool isCounted = false;                   // The text is the start of a log that is gone.
    bool mayBecomeCopy = false;               // The file may be a copy, but has no record yet.
    std::vector<std::size_t> appended{};      // The checkpoints of logs that were appended to it, in order.
    std::string ambiguity{};                  // If not empty, why it is unknown whether its lines were counted.

    [[nodiscard]] bool isNew() const { return !checkpoint && original == nullptr && !isCounted; }
  };

  const std::deque<Checkpoint>& checkpoints;
  // A follower may have seen a log while it was being rewritten, so a log that went missing after this time still
  // counts as only just gone.
  FileTime justNow;
  std::vector<bool> isFound;  // For each checkpoint, whether a file has been matched with it.
  // The files that may have changed, and those that one of these may be a copy of.
  std::deque<Entry> entries;
  LogLocator locator;
  std::optional<std::multimap<Bookmark, std::size_t>> copyCheckpoints{};  // Built when first needed.

  void bind(Entry& entry, std::size_t checkpoint);
  void unbind(Entry& entry);

  [[nodiscard]] bool wasJustThere(const Checkpoint& checkpoint) const {
    return checkpoint.goneSince == 0 || checkpoint.goneSince > justNow;
  }
  // Whether the checkpoint's log was just there, and its text is now in no file.
  bool hasJustVanished(std::size_t checkpoint);

  // Returns the checkpoint of a copy that has been found, and that holds exactly what was read of the log.
  std::optional<std::size_t> copyOf(const Checkpoint& checkpoint);

  // Returns how many bytes at the file's start have been counted.
  [[nodiscard]] std::uint64_t countedIn(const Entry& entry) const;
};

// These are the steps of a survey, in order. Each has its own source file, which explains why it works.
void matchCheckpoints(Survey& survey);
void findCopies(Survey& survey);
void findJoins(Survey& survey);
void findOverlaps(Survey& survey);
void findRewrites(Survey& survey);

}  // namespace logmill
