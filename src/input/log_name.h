// Infers from a log's path how the file relates to the other files of its rotation.
#pragma once

#include <string>

namespace logmill {

struct LogName {
  explicit LogName(const std::string& path);

  std::string plain;   // The path without a compression ending such as .gz.
  std::string family;  // The path of the live log: `plain` without a rotation suffix such as .1 or -20240301.

  std::string stem;  // The file name without either ending, even if no live log of that name exists beside it.

  [[nodiscard]] bool isRotated() const { return plain != family; }
  // Returns whether this is a rotation of the live log of `other`, in any folder.
  [[nodiscard]] bool isRotationOf(const LogName& other) const;

  // For two names of one family, returns true if no rotation could rename `other` to this name. Rotation only ever
  // raises a number, and never changes a date.
  [[nodiscard]] bool cannotFollow(const LogName& other) const;
};

}  // namespace logmill
