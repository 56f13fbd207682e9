#include "base/text/suggestion.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

// Returns the edit distance between two names, where swapping two adjacent bytes counts as one edit.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> twoAbove = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestName = 200;
  const std::string wanted = lowerCase(name.substr(0, kLongestName));
  const std::string* best = nullptr;
  std::size_t bestDistance = wanted.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    const std::string lower = lowerCase(candidate);
    std::size_t distance = editDistance(wanted, lower);
    const bool isPart = wanted.size() >= 3 && lower.size() >= 3 && (contains(lower, wanted) || contains(wanted, lower));
    if (isPart) distance = std::min<std::size_t>(distance, 2);
    // Two words that differ in over half of their letters have nothing to do with each other.
    if (distance < bestDistance && (isPart || 2 * distance <= std::max(wanted.size(), lower.size()))) {
      best = &candidate;
      bestDistance = distance;
    }
  }
  return best != nullptr ? concat("; did you mean ", quote(*best), "?") : "";
}

}  // namespace logmill
