#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace logmill {

// Reads the small files that options name, such as a list of stop words. They may be compressed or encoded like a log.
struct OptionFiles {
  std::string folder{};  // If not empty, each file is read from this folder, under its `nameOfCopy`.
  std::vector<std::string> pathsRead{};

  // If `copies` is set, each file is read only once and kept there. With `isSealed` no file is read at all, and one
  // that is not among the copies throws DamagedBytes.
  using Copies = std::map<std::string, std::vector<std::string>>;
  std::shared_ptr<Copies> copies{};
  bool isSealed = false;

  // The tables built from these files cannot spill, so a file that needs more than `memoryAllowed` is a usage error.
  std::size_t memoryAllowed = SIZE_MAX;
  std::size_t memoryTaken = 0;

  // Returns the path at which to open the file, and adds the file to `pathsRead`.
  std::string locate(const std::string& path);

  // Returns the file's lines, without the blank ones.
  std::vector<std::string> readLines(const std::string& path);
};

std::string nameOfCopy(std::string_view path);

}  // namespace logmill
