#include "output/sink.h"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zstd.h>

#include <cassert>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Returns the descriptor that /dev/stdout, /dev/stderr or /dev/fd/N names, or -1 for any other path.
int inheritedDescriptor(const fs::path& path) {
  const std::string normal = path.lexically_normal();
  std::string_view name = normal;
  if (name == "/dev/stdout") return STDOUT_FILENO;
  if (name == "/dev/stderr") return STDERR_FILENO;
  const bool numbered = (consume(name, "/dev/fd/") || consume(name, "/proc/self/fd/")) && isDigits(name);
  return numbered && name.size() < 8 ? std::stoi(std::string(name)) : -1;
}

// Follows symbolic links, even dangling ones, so that a link itself is never replaced. It stops at a path that names a
// descriptor, since the file behind it belongs to the process that opened it.
fs::path finalTarget(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;
  for (int links = 0; links < kMostLinks && inheritedDescriptor(path) < 0 && fs::is_symlink(path, unreadable);
       ++links) {
    path = folderOf(path) / fs::read_symlink(path, unreadable);
  }
  return path;
}

// Returns a buffer that is large enough for gzip or zstd output, even if `bytes` do not compress.
std::string roomFor(std::string_view bytes) { return std::string(ZSTD_compressBound(bytes.size()) + kKiB, '\0'); }

std::string gzipMember(std::string_view bytes) {
  std::string out = roomFor(bytes);
  std::vector<std::uint8_t> work(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->level = 2;
  stream->level_buf = work.data();
  stream->level_buf_size = static_cast<std::uint32_t>(work.size());
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = static_cast<std::uint32_t>(bytes.size());
  stream->next_out = reinterpret_cast<std::uint8_t*>(out.data());
  stream->avail_out = static_cast<std::uint32_t>(out.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error(ExitCode::kIo, "gzip cannot compress the output");
  out.resize(stream->total_out);
  return out;
}

std::string zstdFrame(std::string_view bytes) {
  std::string out = roomFor(bytes);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Error(ExitCode::kIo, concat("zstd: ", ZSTD_getErrorName(size)));
  out.resize(size);
  return out;
}

// Returns one complete gzip member or zstd frame. These can be concatenated, so the file is valid after each write.
std::string compressed(std::string_view bytes, Compression compression) {
  assert(compression != Compression::kNone && bytes.size() < UINT32_MAX / 2);
  return compression == Compression::kGzip ? gzipMember(bytes) : zstdFrame(bytes);
}

}  // namespace

Compression compressionFor(std::string_view path) {
  const std::string name = lowerCase(path);
  if (name.ends_with(".gz")) return Compression::kGzip;
  return name.ends_with(".zst") ? Compression::kZstd : Compression::kNone;
}

std::string extensionOf(const std::string& path) {
  const fs::path name = compressionFor(path) == Compression::kNone ? fs::path(path) : fs::path(path).stem();
  const std::string extension = lowerCase(name.extension().native());
  return extension.empty() ? extension : extension.substr(1);
}

bool isMountPoint(const std::string& path) {
  struct statx status {};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 && (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

bool namesDescriptor(const std::string& path) { return inheritedDescriptor(finalTarget(path)) >= 0; }

Sink::Sink(const std::string& path, Compression compression, NewFileMode mode) : compression_(compression) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path.empty() || path == "-") {
    file_ = File::standardOutput();
  } else if (const int inherited = inheritedDescriptor(finalTarget(path)); inherited >= 0) {
    file_ = File(dup(inherited), path);
    if (!file_.isOpen()) failSystem(path, "open");
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = File::open(path, O_WRONLY);
  } else if (isMountPoint(path)) {
    target_ = path;
    mountPoint_ = File::open(path, O_WRONLY);
    file_ = File::temporary(fs::temp_directory_path());
  } else {
    target_ = finalTarget(path);
    createTempFile(mode);
    if (exists) copyAccess(old);
  }
}

// Copies the old file's owner and permissions, so that nobody can read the new file who could not read the old one.
void Sink::copyAccess(const struct stat& old) const {
  constexpr const char* kAcl = "system.posix_acl_access";
  const int temp = file_.descriptor();
  std::string acl(64 * kKiB, '\0');
  const ssize_t aclSize = getxattr(target_.c_str(), kAcl, acl.data(), acl.size());
  fremovexattr(temp, kAcl);  // The new file may have inherited an ACL from its folder.
  // Only root may give a file to another owner. Other users become the owner of the new file, as with any editor.
  const bool keepsGroup = fchown(temp, old.st_uid, old.st_gid) == 0 || fchown(temp, -1, old.st_gid) == 0;
  if (aclSize > 0 && keepsGroup && fsetxattr(temp, kAcl, acl.data(), aclSize, 0) == 0) return;
  // With an ACL, the old group bits are its mask and not the group's rights. In that case, or if the group changed, the
  // group gets no more than others do.
  const mode_t mode = old.st_mode & 0777;
  fchmod(temp, keepsGroup && aclSize <= 0 ? mode : (mode & 0707) | (mode & (mode << 3) & 0070));
}

void Sink::copyToMountPoint() const {
  std::string bytes(kBufferBytes, '\0');
  std::uint64_t size = 0;
  while (const std::size_t got = file_.readAt(bytes.data(), bytes.size(), size)) {
    mountPoint_.write({bytes.data(), got});
    size += got;
  }
  if (ftruncate(mountPoint_.descriptor(), static_cast<off_t>(size)) != 0) failSystem(target_, "write");
  mountPoint_.sync();
}

// A nameless file leaves nothing behind even on SIGKILL, but it needs /proc and a file system with O_TMPFILE.
void Sink::createTempFile(NewFileMode mode) {
  const auto bits = static_cast<mode_t>(mode);
  if (access("/proc/self/fd", F_OK) == 0) {
    file_ = File(open(folderOf(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, bits), target_);
    if (file_.isOpen()) return;
  }
  chooseTempName();
  file_ = File(open(tempName_->path(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, bits), target_);
  if (!file_.isOpen()) failSystem(target_, "create");
}

void Sink::chooseTempName() {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  tempName_.emplace(folderOf(target_) / concat(".logmill-", getpid(), "-", now));
}

void Sink::write(std::string_view bytes) {
  if (bytes.size() >= kBufferBytes && compression_ == Compression::kNone) {
    flush();
    file_.write(bytes);
  } else {
    buffer_ += bytes;
    flushIfFull();
  }
}

void Sink::flush() {
  emptyBuffer();
  writeMembersDownTo(0);
}

// Writes the buffer, or starts to compress it. An archive must have at least one member, even if that member is empty.
void Sink::emptyBuffer() {
  if (compression_ == Compression::kNone) file_.write(buffer_);
  for (std::string_view rest = buffer_; compression_ != Compression::kNone && (!rest.empty() || !hasMember_);) {
    const std::string_view piece = rest.substr(0, rest.size() < 2 * kMemberBytes ? rest.size() : kMemberBytes);
    rest.remove_prefix(piece.size());
    const bool isWorthThread = compressors_ > 0 && piece.size() >= kMemberBytes;
    members_.push_back(std::async(isWorthThread ? std::launch::async | std::launch::deferred : std::launch::deferred,
                                  compressed, std::string(piece), compression_));
    writeMembersDownTo(compressors_);
    hasMember_ = true;
  }
  buffer_.clear();
}

void Sink::writeMembersDownTo(std::size_t pending) {
  while (members_.size() > pending) {
    std::future<std::string> oldest = std::move(members_.front());
    members_.pop_front();
    file_.write(oldest.get());
  }
}

void Sink::sync() {
  flush();
  file_.sync();
}

void Sink::commit() {
  flush();
  if (!replacesFile()) return;
  if (mountPoint_.isOpen()) return copyToMountPoint();
  file_.sync();
  if (!tempName_) {
    chooseTempName();
    const std::string source = concat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, tempName_->path(), AT_SYMLINK_FOLLOW) != 0)
      failSystem(target_, "create");
  }
  if (std::rename(tempName_->path(), target_.c_str()) != 0) failSystem(target_, "replace");
  const File folder(open(folderOf(target_).c_str(), O_RDONLY | O_CLOEXEC), target_);
  if (folder.isOpen()) folder.sync();
}

void Sink::publish() {
  commit();
  if (mountPoint_.isOpen()) file_ = std::exchange(mountPoint_, File());
  target_.clear();
}

bool Sink::isTerminal() const { return isatty(file_.descriptor()) != 0; }

std::size_t Sink::width() const {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  if (ioctl(file_.descriptor(), TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace logmill
