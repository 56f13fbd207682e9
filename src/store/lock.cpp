#include "store/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"

namespace logmill {

StateLock::StateLock(const std::string& statePath) {
  std::error_code unresolved;
  const std::string resolved = std::filesystem::weakly_canonical(statePath, unresolved);
  const std::string path = (unresolved ? statePath : resolved) + ".lock";
  // The last holder may remove the file between our opening and locking it, and then we hold nothing.
  for (struct stat named{}; !file_.isOpen() || stat(path.c_str(), &named) != 0 || !sameFile(named, file_.status());) {
    file_ = File::open(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (flock(file_.descriptor(), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno == EWOULDBLOCK) failFile(statePath, "the state is in use: another run holds its lock");
    failSystem(path, "lock");
  }
  // A file with something in it is somebody's, whatever its name.
  if (file_.status().st_size == 0) name_.emplace(path);
}

}  // namespace logmill
