#pragma once

#include <string>

namespace logmill {

// Removes a path when this object is destroyed, or when SIGINT, SIGTERM or SIGHUP ends the process before that.
class TransientName {
 public:
  explicit TransientName(std::string path);
  TransientName(const TransientName&) = delete;
  TransientName& operator=(const TransientName&) = delete;
  ~TransientName();

  // Cancels the removal.
  void keep();

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
  bool isKept_ = false;
};

}  // namespace logmill
