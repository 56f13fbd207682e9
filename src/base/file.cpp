#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/limits.h"

namespace logmill {
namespace {

// Retries a read or write that was interrupted, or that would block because the parent process set O_NONBLOCK.
template <typename Call>
std::size_t transfer(const File& file, short event, Call call) {
  for (;;) {
    if (const ssize_t size = call(); size >= 0) return static_cast<std::size_t>(size);
    if (errno == EAGAIN) {
      pollfd wait{file.descriptor(), event, 0};
      poll(&wait, 1, -1);
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (errno != EINTR) {
      failSystem(file.name(), event == POLLIN ? "read" : "write");
    }
  }
}

template <typename ReadMore>
std::size_t fill(std::size_t size, ReadMore readMore) {
  std::size_t done = 0;
  for (std::size_t got = 1; done < size && got > 0; done += got) got = readMore(done);
  return done;
}

File duplicate(int descriptor, const std::string& name) {
  const int copy = dup(descriptor);
  if (copy < 0) failSystem(name, "open");
  return {copy, name};
}

}  // namespace

File::~File() {
  if (isOpen()) close(descriptor_);
}

File File::open(const std::string& path, int flags, NewFileMode mode) {
  const auto descriptor =
      static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, static_cast<mode_t>(mode))));
  if (descriptor < 0 && errno == ENOENT) throw MissingFile(path);
  if (descriptor < 0) failSystem(path, "open");
  return {descriptor, path};
}

File File::openInput(const std::string& path, const std::string& name) {
  File file = path == "-" ? duplicate(STDIN_FILENO, "standard input") : open(path, O_RDONLY);
  if (!name.empty()) file.name_ = name;
  return file;
}

File File::standardOutput() { return duplicate(STDOUT_FILENO, "standard output"); }

File File::temporary(const std::string& directory) {
  const std::string name = concat("temporary file in ", directory);
  int descriptor = ::open(directory.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    // Some file systems, NFS among them, cannot make a nameless file in one step.
    std::string path = directory + "/logmill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) failSystem(name, "create");
    unlink(path.c_str());
  }
  return {descriptor, name};
}

struct stat File::status() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) failSystem(name_, "read");
  return status;
}

std::size_t File::readSome(char* to, std::size_t size) const {
  return transfer(*this, POLLIN, [&] { return ::read(descriptor_, to, size); });
}

std::size_t File::read(char* to, std::size_t size) const {
  return fill(size, [&](std::size_t done) { return readSome(to + done, size - done); });
}

std::size_t File::readAt(char* to, std::size_t size, std::uint64_t offset) const {
  return fill(size, [&](std::size_t done) {
    return transfer(*this, POLLIN,
                    [&] { return pread(descriptor_, to + done, size - done, static_cast<off_t>(offset + done)); });
  });
}

std::string File::readAll() const {
  std::string text;
  std::size_t size = 0;
  while (size == text.size()) {
    text.resize(2 * size + 4 * kKiB);
    size += read(text.data() + size, text.size() - size);
  }
  text.resize(size);
  return text;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(transfer(*this, POLLOUT, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

void File::writeAt(std::string_view bytes, std::uint64_t offset) const {
  for (std::size_t done = 0; done < bytes.size();) {
    done += transfer(*this, POLLOUT, [&] {
      return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
  }
}

void File::sync() const {
  // EINVAL is how a pipe or terminal says that it has nothing to sync.
  if (TEMP_FAILURE_RETRY(fsync(descriptor_)) != 0 && errno != EINVAL && errno != EROFS) failSystem(name_, "write");
}

}  // namespace logmill
