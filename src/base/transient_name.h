#pragma once

#include <string>

namespace logmill {

// A file name that is removed when this goes away, or when SIGINT, SIGTERM or SIGHUP ends the process first.
class TransientName {
 public:
  explicit TransientName(std::string path);
  TransientName(const TransientName&) = delete;
  TransientName& operator=(const TransientName&) = delete;
  ~TransientName();

  // Leaves the name alone from now on.
  void keep();

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
  bool isKept_ = false;
};

}  // namespace logmill
