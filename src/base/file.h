#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {

// Thrown by `File::open` and `File::openInput` if the file does not exist.
class MissingFile : public Error {
 public:
  explicit MissingFile(const std::string& path)
      : Error(ExitCode::kIo, concat(printable(path), ": cannot open: No such file or directory")) {}
};

// The permissions with which a file is created, before the umask takes some away.
enum class NewFileMode : std::uint16_t { kUsual = 0666, kOwnerOnly = 0600 };

// An open file and its name for messages. Calls retry when interrupted or cut short, and throw Error on failure.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(name_, other.name_);
    return *this;
  }
  ~File();

  static File open(const std::string& path, int flags, NewFileMode mode = NewFileMode::kUsual);
  // Opens a file for reading; the path `-` means standard input. If `name` is given, later messages use that name.
  static File openInput(const std::string& path, const std::string& name = "");
  static File standardOutput();
  // Creates a private file with no name, so that it vanishes however the process ends.
  static File temporary(const std::string& directory);

  [[nodiscard]] bool isOpen() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] struct stat status() const;

  // Reads at most `size` bytes, and returns 0 only at the end of the file.
  std::size_t readSome(char* to, std::size_t size) const;
  // `read` and `readAt` return less than `size` only at the end of the file.
  std::size_t read(char* to, std::size_t size) const;
  std::size_t readAt(char* to, std::size_t size, std::uint64_t offset) const;
  [[nodiscard]] std::string readAll() const;

  // Throws ClosedPipe if the file is a pipe whose reader has closed it.
  void write(std::string_view bytes) const;
  void writeAt(std::string_view bytes, std::uint64_t offset) const;
  void sync() const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

// A file's device and inode, which identify it under any name for as long as it exists.
using FileKey = std::pair<dev_t, ino_t>;

inline FileKey fileKeyOf(const struct stat& status) { return {status.st_dev, status.st_ino}; }
inline bool sameFile(const struct stat& a, const struct stat& b) { return fileKeyOf(a) == fileKeyOf(b); }

}  // namespace logmill
