// Tracks the inputs of --follow: which files exist now, and when to check them again.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/hash.h"
#include "input/paths.h"

namespace logmill {

class FollowedFiles {
 public:
  // `arguments` are the files and folders that the user named. `list` returns the files that they currently match.
  FollowedFiles(std::vector<std::string> arguments, std::function<std::vector<InputPath>()> list);

  // Returns the regular files from `list`, and other files that may hold their lines: rotations of a named file that
  // have been written to since following began, and files that were recently moved or removed.
  std::vector<InputPath> files();

  // Waits until a file may have changed, a signal arrives, or `latest`. Returns whether to check the files again.
  // `cost` is how long the last check took, and limits their rate. Throws ClosedPipe if `output` has no reader.
  bool wait(std::chrono::steady_clock::time_point latest, std::chrono::nanoseconds cost, const File& output);

 private:
  using Clock = std::chrono::steady_clock;

  struct Held {
    File file;
    Clock::time_point lastListed;
  };

  // Returns the rotations of the files that the user named, from the same folders.
  [[nodiscard]] std::vector<InputPath> rotations() const;
  [[nodiscard]] bool isOlder(const InputPath& file) const;
  void addRotations(std::vector<InputPath>& files, std::set<FileKey>& listed) const;
  void hold(const InputPath& input);
  void addMovedAway(std::vector<InputPath>& files, const std::set<FileKey>& listed);
  void watch(const std::string& folder);

  std::vector<std::string> arguments_;
  std::function<std::vector<InputPath>()> list_;
  std::size_t mostHeld_;
  timespec start_{};
  std::vector<std::string> olderStarts_;  // How the plain logs that had been rotated before `start_` begin.
  std::map<FileKey, Held> held_;
  File changes_;  // The inotify descriptor. If it misses a change, as on NFS, the next periodic check finds it.
  TextSet watched_;
  Clock::time_point lastCheck_;
  bool hasChange_ = false;
};

}  // namespace logmill
