#include "format/structured/collectors.h"

#include <algorithm>
#include <numeric>

namespace logmill {

FieldCollector::FieldCollector(const std::vector<Capture>& captures) {
  for (const Capture& capture : captures) {
    std::vector<std::string> names = capture.slot.otherNames;
    names.insert(names.begin(), capture.slot.name);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string_view bare = trim(names[i]);
      const bool isPlain = std::ranges::all_of(bare, isAscii) && bare == names[i];
      sizes_ |= std::uint64_t{1} << (names[i].size() % 64) | std::uint64_t{1} << (bare.size() % 64);
      for (std::size_t dot = bare.find('.'); dot != kNotFound; dot = bare.find('.', dot + 1)) {
        // Outside ASCII, another letter case may have another length, so the dot could be at any offset.
        dots_ |= isPlain ? std::uint64_t{1} << dot % 64 : UINT64_MAX;
      }
      areNamesPlain_ &= isPlain;
      names_.push_back({names[i], wanted_.size(), 2 * i});
    }
    wanted_.push_back({capture.texts, capture.isNamed});
  }
  std::ranges::stable_sort(names_, {}, [](const Name& name) { return bucketOf(name.text); });
  for (const Name& name : names_) ++firstOfBucket_[bucketOf(name.text) + 1];
  std::partial_sum(firstOfBucket_.begin(), firstOfBucket_.end(), firstOfBucket_.begin());
}

void NameCollector::add(std::string_view name) {
  constexpr std::size_t kMostNames = 500;
  if (!name.empty() && names_.size() < kMostNames && std::ranges::find(names_, name) == names_.end())
    names_.emplace_back(name);
}

}  // namespace logmill
