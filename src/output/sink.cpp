#include "output/sink.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>

#include "base/error.h"
#include "base/text.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

// Drafts that have a name, for the signal handler to remove.
std::array<std::atomic<const char*>, 1024> namedDrafts;

void removeDraftsAndDie(int signal) {
  for (const auto& draft : namedDrafts) {
    if (const char* path = draft.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replaceInRegistry(const char* old, const char* replacement) {
  for (auto& draft : namedDrafts) {
    const char* expected = old;
    if (draft.compare_exchange_strong(expected, replacement)) return;
  }
}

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

Sink::~Sink() {
  if (draftPath_.empty()) return;
  unlink(draftPath_.c_str());
  replaceInRegistry(draftPath_.c_str(), nullptr);
}

// A nameless draft leaves nothing behind even on SIGKILL, but it needs /proc and a file system that can make one.
void Sink::createDraft() {
  if (access("/proc/self/fd", F_OK) == 0) {
    file_ = File(open(folderOf(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666), target_);
    if (file_.isOpen()) return;
  }
  nameDraft();
  file_ = File(open(draftPath_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666), target_);
  if (!file_.isOpen()) failSystem(target_, "create");
}

void Sink::nameDraft() {
  draftPath_ = folderOf(target_) / concat(".logmill-", getpid(), "-", std::random_device()());
  replaceInRegistry(nullptr, draftPath_.c_str());
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, removeDraftsAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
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
  if (draftPath_.empty()) {
    nameDraft();
    const std::string source = concat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, draftPath_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      failSystem(target_, "create");
    }
  }
  if (std::rename(draftPath_.c_str(), target_.c_str()) != 0) failSystem(target_, "replace");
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
