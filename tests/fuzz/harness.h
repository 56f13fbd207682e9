// What all the fuzzers use. Error and DamagedBytes are clean refusals; any other exception ends the process.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text/text.h"
#include "input/option_files.h"
#include "input/paths.h"

namespace logmill::fuzz {

inline constexpr std::int64_t kNowSeconds = 1'711'846'800;  // when Europe's clocks went forward in 2024

inline std::string_view textOf(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

// Returns whether the action was carried out.
template <typename Action>
bool unlessRefused(Action action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  } catch (const DamagedBytes&) {
    return false;
  }
}

// Returns what stands before the first `separator` (everything, if there is none), and removes both from `text`.
inline std::string_view takeSection(std::string_view& text, std::string_view separator) {
  const std::string_view section = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(section.size() + separator.size(), text.size()));
  return section;
}

// A text with its padding and not a byte more, so that ASan sees a read beyond that.
class PaddedText {
 public:
  explicit PaddedText(std::string_view text) : bytes_(text.size() + kPadding, '"') {
    std::copy(text.begin(), text.end(), bytes_.begin());
  }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size() - kPadding}; }

 private:
  std::vector<char> bytes_;
};

// A file that has a path and never reaches a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = "") : file_(memfd_create("fuzz", MFD_CLOEXEC), "memory") {
    require(file_.isOpen(), "the system gives a file in memory");
    file_.writeAt(bytes, 0);
  }

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] std::string path() const { return concat("/proc/self/fd/", file_.descriptor()); }
  [[nodiscard]] InputPath input() const { return {path(), file_.status()}; }

 private:
  File file_;
};

}  // namespace logmill::fuzz

namespace logmill {

// Every list or table that a query names has these lines, so no input can make a fuzzer open a file. The linker takes
// this definition in place of the library's, since it comes first.
// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is one translation unit.
std::vector<std::string> OptionFiles::readLines(const std::string& /*path*/) {
  return {"# a comment", "GET\tread", "200\tfine", "10.0.0.0/8", "2001:db8::/32 # ours", "404", "5m"};
}

// NOLINTNEXTLINE(misc-definitions-in-headers): as above.
std::string OptionFiles::locate(const std::string& /*path*/) { return "/dev/null"; }

// Nor can a state, by the paths of the logs that it misses.
// NOLINTNEXTLINE(misc-definitions-in-headers): as above.
std::vector<InputPath> filesBeside(const std::string& /*path*/, std::string_view /*nameStart*/) { return {}; }

}  // namespace logmill
