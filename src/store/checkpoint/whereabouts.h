// Where on disk the logs are that a run was not given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "input/paths.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/log_file.h"

namespace logmill {

class Whereabouts {
 public:
  struct Found {
    std::string path;
    bool isInPlace = false;  // the same file, under the same name
    bool hasMore = false;    // than was read
  };

  // Both must outlive it.
  Whereabouts(const std::vector<InputPath>& inputs, const LogFile::Options& options)
      : inputs_(inputs), options_(options) {}

  // It looks in the log's own folder, for its inode or a rotation of its name.
  const std::optional<Found>& of(const Checkpoint& checkpoint);

 private:
  // The files of a folder that are no inputs.
  struct Folder {
    std::vector<InputPath> files;
    std::multimap<std::uint64_t, std::size_t> byInode;
    std::multimap<std::string, std::size_t> byFamily;
  };

  std::optional<Found> search(const Checkpoint& checkpoint);
  const Folder& folderOf(const std::string& path);
  [[nodiscard]] std::optional<Found> check(const InputPath& file, const Checkpoint& checkpoint) const;

  const std::vector<InputPath>& inputs_;
  const LogFile::Options& options_;
  std::set<std::pair<dev_t, ino_t>> inputFiles_;
  std::map<std::string, Folder> folders_;
  std::map<const Checkpoint*, std::optional<Found>> known_;
};

}  // namespace logmill
