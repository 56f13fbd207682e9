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
#include "input/log_name.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;

// A server goes on writing to a rotated log until it is told to open the new one.
constexpr std::time_t kSecondsToHoldMoved = 3600;
constexpr std::time_t kSecondsToHoldRemoved = 5;

std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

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
  clock_gettime(CLOCK_REALTIME, &start_);
}

void FollowedFiles::watch(const std::string& folder) {
  if (watched_.contains(folder)) return;
  constexpr std::uint32_t kEvents = IN_MODIFY | IN_CREATE | IN_MOVE | IN_DELETE | IN_ONLYDIR;
  if (inotify_add_watch(changes_.descriptor(), folder.empty() ? "." : folder.c_str(), kEvents) >= 0)
    watched_.insert(folder);
}

void FollowedFiles::addRotations(std::vector<InputPath>& files, std::set<FileKey>& listed) const {
  std::map<std::string, TextSet> familiesByFolder;
  for (const std::string& argument : arguments_) {
    if (std::error_code absent; argument != "-" && !std::filesystem::is_directory(argument, absent))
      familiesByFolder[folderOf(argument)].insert(argument);
  }
  for (const auto& [folder, families] : familiesByFolder) {
    const std::string_view name = std::string_view(*families.begin()).substr(folder.size());
    for (InputPath& file : filesBeside(folder, families.size() == 1 ? name.substr(0, name.find('.')) : "")) {
      const timespec& modified = file.status.st_mtim;
      if (std::tie(modified.tv_sec, modified.tv_nsec) < std::tie(start_.tv_sec, start_.tv_nsec)) continue;
      // An archive gets its log's modification time only when it is complete, and until then that log still exists.
      const LogName logName(file.path);
      const bool isBeingMade = logName.plain != file.path && access(logName.plain.c_str(), F_OK) == 0;
      if (families.contains(logName.family) && !isBeingMade &&
          listed.emplace(file.status.st_dev, file.status.st_ino).second)
        files.push_back(std::move(file));
    }
  }
}

void FollowedFiles::hold(const InputPath& input) {
  const FileKey key(input.status.st_dev, input.status.st_ino);
  const bool isWanted =
      input.status.st_mtime > std::time(nullptr) - kSecondsToHoldMoved || held_.size() < mostHeld_ / 2;
  if (!held_.contains(key) && isWanted && held_.size() < mostHeld_ && LogName(input.path).plain == input.path) {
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
    input.alias = folderOf(file.name()) + name;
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
  for (const InputPath& file : files) listed.emplace(file.status.st_dev, file.status.st_ino);
  addRotations(files, listed);
  for (const std::string& argument : arguments_) watch(argument.ends_with('/') ? argument : argument + "/");
  for (const InputPath& file : files) {
    watch(folderOf(file.path));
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
