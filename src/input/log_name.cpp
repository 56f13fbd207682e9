#include "input/log_name.h"

#include <algorithm>
#include <utility>

#include "base/text/text.h"

namespace logmill {
namespace {

bool startsNumber(std::string_view name, std::size_t at) {
  return at + 1 < name.size() && !isAlphanumeric(name[at]) && isDigit(name[at + 1]);
}

// Returns the name up to the end of its first extension, or nothing unless more follows that.
std::string_view upToExtension(std::string_view name) {
  std::size_t end = name.find('.', 1);
  if (end == kNotFound || end + 1 == name.size() || !isLetter(name[end + 1])) return {};
  for (++end; end < name.size() && isAlphanumeric(name[end]);) ++end;
  return name.substr(0, end < name.size() ? end : 0);
}

std::string_view parentOf(std::string_view folder) { return folderOf(folder.substr(0, folder.size() - 1)); }

// Measures how alike two folders are at their starts and their ends, as live/web1/ and old/web1/ are.
auto likenessOf(std::string_view a, std::string_view b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

}  // namespace

std::vector<std::string> liveNamesOf(std::string_view fileName) {
  std::vector<std::string> names;
  for (std::size_t at = 1; at < fileName.size(); ++at) {
    const std::string_view start = fileName.substr(0, at);
    // A word after a dash, as in app-errors, names another log unless the extension is already there.
    if (isAlphanumeric(fileName[at]) || !isAscii(fileName[at])) continue;
    if (startsNumber(fileName, at) || !isAmong(fileName[at], "-_ ") || contains(start, ".")) names.emplace_back(start);
    const std::size_t word = fileName.find_first_not_of("0123456789.-_:TZ", at + 1);
    if (!startsNumber(fileName, at) || word == kNotFound || fileName[word - 1] != '.') continue;
    for (std::size_t end = word + 1; end <= fileName.size(); ++end) {
      if (end == fileName.size() || !isLetter(fileName[end]))
        names.push_back(concat(start, ".", fileName.substr(word, end - word)));
    }
  }
  std::ranges::stable_sort(names, {}, &std::string::size);
  return names;
}

void LogFamilies::add(std::string_view path, bool isEstablished) {
  paths_.emplace(path);
  const std::string_view name = fileNameOf(path);
  if (const std::string_view start = upToExtension(name); !start.empty()) {
    extendedPaths_.insert(concat(folderOf(path), start));
    if (startsNumber(name, start.size())) numberedNames_.emplace(start);
  }
  if (isEstablished) establishedByName_[std::string(name)].emplace(path);
}

std::string LogFamilies::familyOf(std::string_view path) const {
  const std::vector<std::string> names = liveNamesOf(fileNameOf(path));
  for (std::string_view folder = folderOf(path);; folder = parentOf(folder)) {
    for (const std::string& name : names) {
      if (const std::string live = concat(folder, name); paths_.contains(live)) return familyOf(live);
    }
    if (folder.empty()) break;
  }
  for (const std::string& name : names) {
    if (const auto lives = establishedByName_.find(name); lives != establishedByName_.end()) {
      return familyOf(std::ranges::max(lives->second, {}, [&](std::string_view live) {
        return std::pair(likenessOf(folderOf(live), folderOf(path)), live);
      }));
    }
  }
  // A number after the extension shows a rotation even if the live log is missing. Its folder is then taken to be the
  // outermost one that has a rotation of it.
  const std::string_view name = upToExtension(fileNameOf(path));
  std::string family(path);
  for (std::string_view folder = folderOf(path); numberedNames_.contains(name); folder = parentOf(folder)) {
    if (extendedPaths_.contains(concat(folder, name))) family = concat(folder, name);
    if (folder.empty()) break;
  }
  return family;
}

std::vector<std::string_view> numbersIn(std::string_view path) {
  std::vector<std::string_view> numbers;
  for (std::string_view rest = fileNameOf(path); !rest.empty();) {
    const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(rest, isDigit) - rest.begin());
    if (digits > 0) numbers.push_back(rest.substr(0, digits));
    rest.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return numbers;
}

bool isSameGeneration(std::string_view path, std::string_view other) {
  const auto numbers = numbersIn(path);
  const auto others = numbersIn(other);
  // A temporary name may have a reading of the clock right after its last number.
  const auto isSame = [](std::string_view a, std::string_view b) {
    constexpr std::size_t kDigitsOfAClock = 9;
    if (a.size() < b.size()) std::swap(a, b);
    return a.starts_with(b) && (a.size() == b.size() || a.size() >= b.size() + kDigitsOfAClock);
  };
  const auto [rest, otherRest] = std::ranges::mismatch(numbers, others, isSame);
  return rest == numbers.end() || otherRest == others.end();
}

bool mayRotateTo(std::string_view earlier, std::string_view later) {
  constexpr std::size_t kDigitsOfADate = 6;
  if (isSameGeneration(earlier, later)) return true;
  const auto before = numbersIn(earlier);
  const auto after = numbersIn(later);
  const auto [from, to] = std::ranges::mismatch(before, after);
  const bool endsDate = before.size() >= 3 && before[before.size() - 3].size() == 4;
  return from + 1 == before.end() && !endsDate && to->size() < kDigitsOfADate &&
         std::pair(from->size(), *from) < std::pair(to->size(), *to);
}

}  // namespace logmill
