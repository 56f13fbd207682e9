#include "input/privacy.h"

#include <sys/stat.h>

#include <algorithm>
#include <system_error>

namespace logmill {
namespace {

namespace fs = std::filesystem;

// A new file's group may differ from an input's, so a right counts only if the group and all others have it.
bool allows(const struct stat& status, mode_t rights) { return (status.st_mode & rights) == rights; }

}  // namespace

InputPrivacy::InputPrivacy(std::span<const InputPath> inputs) : hasPrivateFile_(inputs.empty()) {
  for (const InputPath& input : inputs) add(input);
}

// A pipe needs no special case, because only its owner may read it.
void InputPrivacy::add(const InputPath& input) {
  hasPrivateFile_ |= !allows(input.status, S_IRGRP | S_IROTH);
  if (hasPrivateFile_) return;
  std::error_code unresolved;
  fs::path folder = fs::canonical(input.path == "-" ? "/dev/stdin" : input.path, unresolved).parent_path();
  hasPrivateFile_ = static_cast<bool>(unresolved);
  for (; !hasPrivateFile_ && seenFolders_.insert(folder).second; folder = folder.parent_path()) {
    if (struct stat status{}; stat(folder.c_str(), &status) != 0 || !allows(status, S_IXGRP | S_IXOTH))
      privateFolders_.push_back(folder);
  }
}

// A private folder that also holds the new file protects that file just as well as it does the inputs.
NewFileMode InputPrivacy::modeFor(const std::string& path) const {
  const auto holdsNewFile = [&](const fs::path& folder) {
    std::error_code unresolved;
    const fs::path real = fs::weakly_canonical(fs::absolute(path, unresolved), unresolved);
    return !fs::is_symlink(real, unresolved) && std::ranges::mismatch(folder, real).in1 == folder.end();
  };
  return !hasPrivateFile_ && std::ranges::all_of(privateFolders_, holdsNewFile) ? NewFileMode::kUsual
                                                                                : NewFileMode::kOwnerOnly;
}

}  // namespace logmill
