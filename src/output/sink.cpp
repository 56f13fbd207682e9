#include "output/sink.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Follows symbolic links, dangling ones too, so that the link itself is never replaced.
fs::path finalTarget(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, unreadable); ++links) {
    path = folderOf(path) / fs::read_symlink(path, unreadable);
  }
  return path;
}

// The descriptor that /dev/stdout, /dev/stderr or /dev/fd/N stands for, or -1.
int inheritedDescriptor(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const bool numbered = (consume(path, "/dev/fd/") || consume(path, "/proc/self/fd/")) && isDigits(path);
  return numbered && path.size() < 8 ? std::stoi(std::string(path)) : -1;
}

}  // namespace

Sink::Sink(const std::string& path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path.empty() || path == "-") {
    file_ = File::standardOutput();
  } else if (const int inherited = inheritedDescriptor(path); inherited >= 0) {
    file_ = File(dup(inherited), path);
    if (!file_.isOpen()) failSystem(path, "open");
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = File::open(path, O_WRONLY);
  } else {
    target_ = finalTarget(path);
    createDraft();
    if (exists) {
      // Only root may hand a file to another owner; for others the new file is theirs, as with any editor.
      [[maybe_unused]] const int keptOwner = fchown(file_.descriptor(), old.st_uid, old.st_gid);
      fchmod(file_.descriptor(), old.st_mode & 0777);
    }
  }
}

// A nameless draft leaves nothing behind even on SIGKILL, but it needs /proc and a file system that can make one.
void Sink::createDraft() {
  if (access("/proc/self/fd", F_OK) == 0) {
    file_ = File(open(folderOf(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666), target_);
    if (file_.isOpen()) return;
  }
  nameDraft();
  file_ = File(open(draftName_->path(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666), target_);
  if (!file_.isOpen()) failSystem(target_, "create");
}

void Sink::nameDraft() {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  draftName_.emplace(folderOf(target_) / concat(".logmill-", getpid(), "-", now));
}

void Sink::write(std::string_view bytes) {
  if (bytes.size() >= kBufferBytes) {
    flush();
    file_.write(bytes);
  } else {
    buffer_ += bytes;
    flushIfFull();
  }
}

void Sink::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

void Sink::sync() {
  flush();
  file_.sync();
}

void Sink::commit() {
  flush();
  if (!replacesFile()) return;
  file_.sync();
  if (!draftName_) {
    nameDraft();
    const std::string source = concat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, draftName_->path(), AT_SYMLINK_FOLLOW) != 0) {
      failSystem(target_, "create");
    }
  }
  if (std::rename(draftName_->path(), target_.c_str()) != 0) failSystem(target_, "replace");
  const File folder(open(folderOf(target_).c_str(), O_RDONLY | O_CLOEXEC), target_);
  if (folder.isOpen()) folder.sync();
}

bool Sink::isTerminal() const { return isatty(file_.descriptor()) != 0; }

std::size_t Sink::width() const {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  if (ioctl(file_.descriptor(), TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace logmill
