// What is known, in one run, of how the files that are there stand to the marks.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "input/split.h"
#include "result/rows.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/log_file.h"
#include "store/checkpoint/whereabouts.h"

namespace logmill {

struct Survey {
  struct Entry {
    LogFile file;
    std::optional<std::size_t> checkpoint{};  // that it goes on from
    bool isSameFile = false;                  // as that mark's
    const Entry* original = nullptr;          // if its text is only the start of that one's
    bool isCounted = false;                   // it is the start of a log that is gone
    bool mayBecomeCopy = false;               // it has no record yet
    std::vector<std::size_t> appended{};      // the marks of logs that have since been put at its end, in their order
    std::string doubt{};                      // why it cannot be told whether its lines were counted

    [[nodiscard]] bool isNew() const { return !checkpoint && original == nullptr && !isCounted; }
  };

  const std::deque<Checkpoint>& checkpoints;
  // A follower may have come on a log while it was being rewritten, so one that went after this has still only just
  // gone.
  FileTime justNow;
  std::vector<bool> isFound;  // by mark
  // The files that may have changed, and those that one of these may be a copy of.
  std::deque<Entry> entries;
  Whereabouts whereabouts;
  std::optional<std::multimap<Bookmark, std::size_t>> copyCheckpoints{};  // made when first needed

  void bind(Entry& entry, std::size_t checkpoint);
  void unbind(Entry& entry);

  [[nodiscard]] bool wasJustThere(const Checkpoint& checkpoint) const {
    return checkpoint.goneSince == 0 || checkpoint.goneSince > justNow;
  }
  // And its text is now in no file.
  bool hasJustVanished(std::size_t checkpoint);

  // The mark of a copy that has been found, and has all that was read of the log and no more.
  std::optional<std::size_t> copyOf(const Checkpoint& checkpoint);

  // How much of the file's start has been counted.
  [[nodiscard]] std::uint64_t countedIn(const Entry& entry) const;
};

// The steps of a survey, in their order. Each has a file of its own, which says why it works.
void matchCheckpoints(Survey& survey);
void findCopies(Survey& survey);
void findJoins(Survey& survey);
void findOverlaps(Survey& survey);
void findRewrites(Survey& survey);

}  // namespace logmill
