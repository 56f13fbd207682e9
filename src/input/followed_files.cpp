#include "input/followed_files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <string_view>
#include <tuple>

#include "base/error.h"
#include "base/limits.h"
#include "base/signals.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;

// A server goes on writing to a rotated log until it is told to open the new one.
constexpr std::time_t kSecondsToHoldMoved = 3600;
constexpr std::time_t kSecondsToHoldRemoved = 5;

// Returns the start of the file's text, and whether the file is compressed. It is empty if the file cannot be read yet.
std::pair<std::string, bool> startOf(const InputPath& file) {
  try {
    LineReader reader(file.path, {.mapping = Mapping::kNever});
    return {std::string(reader.peekBytes(Bookmark::kHashedBytes)), reader.isCompressed()};
  } catch (const Error&) {
    return {};
  }
}

// Half of the limit on open files is left for reading, spilling and the outputs.
std::size_t mostFilesToHold() {
  constexpr rlim_t kMostHeld = 256;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) failSystem("the limit on open files", "read");
  return std::min(kMostHeld, limit.rlim_cur / 2);
}

}  // namespace

FollowedFiles::FollowedFiles(std::vector<std::string> arguments, std::function<std::vector<InputPath>()> list)
    : arguments_(std::move(arguments)),
      list_(std::move(list)),
      mostHeld_(mostFilesToHold()),
      changes_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify") {
  clock_gettime(CLOCK_REALTIME_COARSE, &start_);
  for (const InputPath& file : rotations()) {
    if (auto [text, isCompressed] = startOf(file); !isCompressed && isOlder(file))
      olderStarts_.push_back(std::move(text));
  }
}

void FollowedFiles::watch(const std::string& folder) {
  if (watched_.contains(folder)) return;
  constexpr std::uint32_t kEvents = IN_MODIFY | IN_CREATE | IN_MOVE | IN_DELETE | IN_ONLYDIR;
  if (inotify_add_watch(changes_.descriptor(), folder.empty() ? "." : folder.c_str(), kEvents) >= 0)
    watched_.insert(folder);
}

std::vector<InputPath> FollowedFiles::rotations() const {
  std::map<std::string, TextSet> namesByFolder;
  for (const std::string& argument : arguments_) {
    if (std::error_code absent; argument != "-" && !std::filesystem::is_directory(argument, absent))
      namesByFolder[std::string(folderOf(argument))].emplace(fileNameOf(argument));
  }
  std::vector<InputPath> files;
  for (const auto& [folder, names] : namesByFolder) {
    const std::string_view first = *names.begin();
    for (InputPath& file : filesBeside(folder, names.size() == 1 ? first.substr(0, first.find('.')) : "")) {
      if (std::ranges::any_of(liveNamesOf(fileNameOf(file.path)),
                              [&names = names](auto& name) { return names.contains(name); }))
        files.push_back(std::move(file));
    }
  }
  return files;
}

bool FollowedFiles::isOlder(const InputPath& file) const {
  return std::tie(file.status.st_mtim.tv_sec, file.status.st_mtim.tv_nsec) < std::tie(start_.tv_sec, start_.tv_nsec);
}

// An older log may be compressed while logmill follows, and some tools give the archive a new modification time. Such
// an archive is recognized by its first bytes, and left out.
void FollowedFiles::addRotations(std::vector<InputPath>& files, std::set<FileKey>& listed) const {
  for (InputPath& file : rotations()) {
    if (isOlder(file) || listed.contains(fileKeyOf(file.status))) continue;
    const auto [text, isCompressed] = olderStarts_.empty() ? std::pair<std::string, bool>() : startOf(file);
    if (isCompressed &&
        std::ranges::any_of(olderStarts_, [&text = text](auto& older) { return older.starts_with(text); }))
      continue;
    listed.insert(fileKeyOf(file.status));
    files.push_back(std::move(file));
  }
}

void FollowedFiles::hold(const InputPath& input) {
  const FileKey key = fileKeyOf(input.status);
  const bool isWanted =
      input.status.st_mtime > std::time(nullptr) - kSecondsToHoldMoved || held_.size() < mostHeld_ / 2;
  if (!held_.contains(key) && isWanted && held_.size() < mostHeld_) {
    File file(open(input.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), input.path);
    if (file.isOpen() && sameFile(file.status(), input.status)) held_[key].file = std::move(file);
  }
  if (const auto held = held_.find(key); held != held_.end()) held->second.lastListed = lastCheck_;
}

void FollowedFiles::addMovedAway(std::vector<InputPath>& files, const std::set<FileKey>& listed) {
  for (auto held = held_.begin(); held != held_.end();) {
    const auto& [file, lastListed] = held->second;
    if (listed.contains(held->first)) {
      ++held;
      continue;
    }
    InputPath input{concat("/proc/self/fd/", file.descriptor()), file.status()};
    const bool isRemoved = input.status.st_nlink == 0;
    const std::time_t patience = isRemoved ? kSecondsToHoldRemoved : kSecondsToHoldMoved;
    std::error_code unreadable;
    const std::filesystem::path now = std::filesystem::read_symlink(input.path, unreadable);
    if (unreadable || (input.status.st_mtime < std::time(nullptr) - patience &&
                       lastCheck_ - lastListed > std::chrono::seconds(patience))) {
      held = held_.erase(held);
      continue;
    }
    std::string name = now.filename();
    if (isRemoved) name.resize(name.size() - std::string_view(" (deleted)").size());
    input.alias = concat(folderOf(file.name()), name);
    files.push_back(std::move(input));
    ++held;
  }
}

std::vector<InputPath> FollowedFiles::files() {
  lastCheck_ = Clock::now();
  hasChange_ = false;
  std::vector<InputPath> files = list_();
  std::erase_if(files, [](const InputPath& file) { return file.isStream(); });
  std::set<FileKey> listed;
  for (const InputPath& file : files) listed.insert(fileKeyOf(file.status));
  addRotations(files, listed);
  for (const std::string& argument : arguments_) watch(argument.ends_with('/') ? argument : argument + "/");
  for (const InputPath& file : files) {
    watch(std::string(folderOf(file.path)));
    hold(file);
  }
  addMovedAway(files, listed);
  return files;
}

bool FollowedFiles::wait(Clock::time_point latest, std::chrono::nanoseconds cost, const File& output) {
  // These intervals keep an idle run to half a per cent of a core, and let a busy run spend most of its time reading.
  const auto nextCheck = [&] {
    return lastCheck_ +
           (hasChange_ ? std::max<Clock::duration>(100ms, 4 * cost) : std::max<Clock::duration>(500ms, 200 * cost));
  };
  for (auto end = std::min(latest, nextCheck()); Clock::now() < end && !isStopRequested();
       end = std::min(latest, nextCheck())) {
    std::array<pollfd, 2> events = {
        {{hasChange_ ? -1 : changes_.descriptor(), POLLIN, 0}, {output.descriptor(), 0, 0}}};
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now());
    if (poll(events.data(), events.size(), static_cast<int>(std::max<std::int64_t>(timeout.count(), 0))) < 0) break;
    if ((events[1].revents & (POLLERR | POLLHUP)) != 0) throw ClosedPipe();
    hasChange_ |= events[0].revents != 0;
  }
  if (Clock::now() < nextCheck()) return false;
  for (std::array<char, 4 * kKiB> events{}; read(changes_.descriptor(), events.data(), events.size()) > 0;) {
  }
  return true;
}

}  // namespace logmill
