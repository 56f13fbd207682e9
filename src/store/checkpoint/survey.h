// A survey finds out, for one run, how much of each file's text has been counted. checkpoint_store.h gives the rule.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/log_name.h"
#include "input/paths.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/log_file.h"

namespace logmill {

struct Survey {
  // A file that has been opened.
  struct Entry {
    LogFile file;
    std::string family;
    bool isInput = true;  // If not, it lies beside a log that has left the inputs, and is never read.

    std::optional<std::size_t> checkpoint{};  // The checkpoint that the file continues.
    std::vector<std::size_t> appended{};      // The checkpoints of the logs that were appended to it, in order.
    bool isCopy = false;                      // All of its text is counted elsewhere.
    Entry* original = nullptr;                // For a copy, the file that has its text, if there still is one.
    std::string ambiguity{};                  // If not empty, why it is unknown whether its lines were counted.

    [[nodiscard]] bool isRotated() const { return file.path() != family; }
    [[nodiscard]] bool isNew() const { return isInput && !checkpoint && !isCopy; }
  };

  // What has become of one checkpoint's log.
  struct Whereabouts {
    const InputPath* file = nullptr;  // Null if no file has its text.
    Entry* entry = nullptr;           // Null if that file is unchanged, and has not been opened.
    bool isInput = true;
  };

  const std::deque<Checkpoint>& checkpoints;
  const LogFile::Options& options;
  // A log that went missing after this time counts as just vanished, because --follow may have seen it while it was
  // being rewritten.
  FileTime justNow;
  std::vector<Whereabouts> found;
  LogFamilies families{};
  mutable std::unordered_map<const Checkpoint*, std::string> knownFamilies{};
  std::deque<Entry> entries{};
  // The inputs whose log went missing earlier, and from which nothing has been read since. Such a log may have been
  // seen empty while it was rewritten, so it too counts as just vanished.
  TextSet emptiedPaths{};
  std::deque<InputPath> outsiders{};  // The paths of the entries that are not inputs.

  // Adds an entry, which continues `checkpoint` if one is given. Throws Error if the file cannot be read.
  Entry& open(const InputPath& file, std::optional<std::size_t> checkpoint = {});
  void bind(Entry& entry, std::size_t checkpoint);
  void unbind(Entry& entry);

  [[nodiscard]] const std::string& familyOf(const Checkpoint& checkpoint) const;
  [[nodiscard]] const Checkpoint* checkpointOf(const Entry& entry) const {
    return entry.checkpoint ? &checkpoints[*entry.checkpoint] : nullptr;
  }
  // Whether the checkpoint's log was just there, and its text is now in no file that has a name.
  [[nodiscard]] bool hasJustVanished(std::size_t checkpoint) const;
  // Returns how many bytes at the file's start have been counted.
  [[nodiscard]] std::uint64_t countedIn(const Entry& entry) const;
};

// These are the steps of a survey, in order. Each has its own source file.
void matchCheckpoints(Survey& survey, const std::vector<InputPath>& inputs);
void findCopies(Survey& survey);
void findOverlaps(Survey& survey);

// What two texts are to each other, if one is the start of the other.
enum class Relation : std::uint8_t { kSameLog, kAnotherLog, kAmbiguous };

// bzip2 and tar keep only the whole seconds of a modification time.
constexpr bool isSameTime(FileTime kept, FileTime original) {
  return kept == original || kept == original - original % kFileSecond;
}

}  // namespace logmill
