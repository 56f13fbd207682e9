// Decides the permissions of a new file that holds text of the inputs, so that it is no more readable than they are.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "input/paths.h"

namespace logmill {

class InputPrivacy {
 public:
  InputPrivacy() = default;
  // With no inputs the text is private, since a folder that is empty now may get private logs.
  explicit InputPrivacy(std::span<const InputPath> inputs);

  void add(const InputPath& input);

  [[nodiscard]] NewFileMode modeFor(const std::string& path) const;

 private:
  bool hasPrivateFile_ = false;
  std::set<std::filesystem::path> seenFolders_;
  std::vector<std::filesystem::path> privateFolders_;
};

}  // namespace logmill
