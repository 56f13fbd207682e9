#include "input/log_name.h"

#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include "base/text/text.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

std::string_view withoutAnyOf(std::string_view name, std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    if (name.size() > ending.size() && name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

// Strips numbers and dates that follow a separator, and the endings that editors and logrotate give to backups.
std::string_view withoutRotation(std::string_view name) {
  for (;;) {
    name = withoutAnyOf(name, {".old", ".bak", ".backup", ".orig", ".tmp", "~"});
    const std::size_t separator = name.find_last_not_of("0123456789T:");
    const bool isNumbered = separator != kNotFound && separator > 0 && separator + 1 < name.size() &&
                            contains(".-_", name.substr(separator, 1)) && isDigit(name[separator + 1]);
    if (!isNumbered) return name;
    name = name.substr(0, separator);
  }
}

}  // namespace

// app.log.1 is certainly rotated. app-1.log and part-1 count as rotated only if app.log or part exists.
LogName::LogName(const std::string& path)
    : plain(withoutAnyOf(path, {".gz", ".zst", ".bz2", ".xz", ".deflate"})), family(plain) {
  const std::string_view folder = std::string_view(plain).substr(0, plain.rfind('/') + 1);
  const std::string_view name = std::string_view(plain).substr(folder.size());
  stem = withoutRotation(name);
  const bool isSure = stem != name && (contains(stem, ".") || name[stem.size()] == '.');
  if (const std::size_t dot = name.rfind('.'); stem == name && dot != kNotFound) {
    stem = concat(withoutRotation(name.substr(0, dot)), name.substr(dot));
  }
  if (std::error_code unreadable; stem != name && (isSure || fs::exists(concat(folder, stem), unreadable)))
    family = concat(folder, stem);
}

bool LogName::isRotationOf(const LogName& other) const {
  return stem != fs::path(plain).filename() && stem == fs::path(other.family).filename();
}

bool LogName::cannotFollow(const LogName& other) const {
  constexpr std::size_t kDigitsOfADate = 6;
  const auto digitsOf = [](const LogName& name) {
    std::string digits = name.plain.substr(name.plain.rfind('/') + 1);
    std::erase_if(digits, std::not_fn(isDigit));
    return std::pair(digits.size(), digits);
  };
  if (!other.isRotated() || !isRotated() || other.plain.ends_with(".tmp")) return other.isRotated() && !isRotated();
  const auto own = digitsOf(*this);
  const auto others = digitsOf(other);
  return own < others || (own != others && others.first >= kDigitsOfADate);
}

}  // namespace logmill
