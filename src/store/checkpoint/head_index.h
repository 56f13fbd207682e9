// Finds, among many texts, those with which a file may start. It compares only their first bytes.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hash.h"
#include "input/split.h"

namespace logmill {

// Each text has a number and is filed under a label, such as its family.
class HeadIndex {
 public:
  // The size and the hash are those of the text's first Bookmark::kHashedBytes, or of all if it is shorter.
  void add(std::string_view label, std::uint64_t size, std::uint64_t hash, bool endsInLine, std::size_t number) {
    size = std::min<std::uint64_t>(size, Bookmark::kHashedBytes);
    (endsInLine || size == Bookmark::kHashedBytes ? otherSizes_ : lineEnds_).set(size);
    numbers_[checksum(label, hash)].push_back(number);
  }

  [[nodiscard]] bool isEmpty() const { return numbers_.empty(); }

  // Returns the texts under `label` that `head` starts like. Those that are `isTaken` are removed for good, and only a
  // few of the others are given, so that many similar files cost no more than many different ones.
  std::vector<std::size_t> find(std::string_view label, std::string_view head, auto isTaken) {
    constexpr std::size_t kMostAlike = 64;
    std::vector<std::size_t> found;
    for (std::size_t size = 1; size <= head.size(); ++size) {
      if (!otherSizes_[size] && !(lineEnds_[size] && head[size - 1] <= '\n')) continue;
      const auto alike = numbers_.find(checksum(label, checksum(head.substr(0, size))));
      if (alike == numbers_.end()) continue;
      std::vector<std::size_t>& numbers = alike->second;
      for (std::size_t at = numbers.size(), given = 0; at > 0 && given < kMostAlike;) {
        if (isTaken(numbers[--at])) {
          numbers.erase(numbers.begin() + static_cast<std::ptrdiff_t>(at));
        } else {
          found.push_back(numbers[at]);
          ++given;
        }
      }
    }
    return found;
  }

 private:
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> numbers_;
  // Most texts end where a line does, so a head need not be hashed at every size.
  std::bitset<Bookmark::kHashedBytes + 1> lineEnds_;
  std::bitset<Bookmark::kHashedBytes + 1> otherSizes_;
};

}  // namespace logmill
