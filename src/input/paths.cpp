#include "input/paths.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/text/text.h"
#include "input/log_name.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

struct Lister {
  Listing listing;
  bool hasChanged = false;  // A file vanished while its folder was being listed, or is a broken link.
  std::set<FileKey> seen;

  void add(const std::string& path, bool isArgument) {
    InputPath input{path};
    try {
      if ((path == "-" ? fstat(STDIN_FILENO, &input.status) : stat(path.c_str(), &input.status)) != 0) {
        hasChanged |= !isArgument && errno == ENOENT;
        failSystem(path, "open");
      }
      if (!seen.insert(fileKeyOf(input.status)).second) return;
      if (S_ISDIR(input.status.st_mode) && path != "-") {
        for (const std::string& child : childrenOf(path)) add(child, /*isArgument=*/false);
      } else if (isArgument || S_ISREG(input.status.st_mode)) {
        listing.files.push_back(std::move(input));
      }
    } catch (const Error& error) {
      listing.problems.emplace_back(error.what());
    }
  }

  static std::vector<std::string> childrenOf(const std::string& directory) {
    std::vector<std::string> children;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!name.starts_with('.') && !(name.starts_with('_') && isLetter(name[1]))) children.push_back(entry->path());
    }
    if (error) failFile(directory, concat("cannot list: ", error.message()));
    std::ranges::sort(children);
    return children;
  }
};

template <typename Visit>
void forEachFolderField(std::string_view path, Visit visit) {
  if (!contains(path, "=")) return;
  while (contains(path, "/")) {
    std::string_view folder = takeUntil(path, '/');
    if (!contains(folder, "=") || folder.starts_with('=')) continue;
    const std::string_view name = takeUntil(folder, '=');
    visit(name, folder);
  }
}

}  // namespace

Listing listInputs(const std::vector<std::string>& arguments) {
  constexpr int kMostTries = 4;
  for (int tries = 1;; ++tries) {
    Lister lister;
    for (const std::string& argument : arguments) lister.add(argument, /*isArgument=*/true);
    if (!lister.hasChanged || tries == kMostTries) return std::move(lister.listing);
  }
}

std::vector<InputPath> filesBeside(const std::string& path, std::string_view nameStart) {
  const std::string folder(folderOf(path));
  std::vector<InputPath> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    InputPath file{folder + name};
    if (name.starts_with(nameStart) && stat(file.path.c_str(), &file.status) == 0 && S_ISREG(file.status.st_mode))
      files.push_back(std::move(file));
  }
  return files;
}

std::vector<std::string> folderNamesIn(std::string_view path) {
  std::vector<std::string> names;
  forEachFolderField(path, [&](std::string_view name, std::string_view /*value*/) { names.emplace_back(name); });
  return names;
}

std::string_view folderValueIn(std::string_view path, std::string_view name) {
  std::string_view found;
  forEachFolderField(path, [&](std::string_view each, std::string_view value) {
    if (each == name) found = value;
  });
  return found == "__HIVE_DEFAULT_PARTITION__" ? std::string_view() : found;
}

}  // namespace logmill
