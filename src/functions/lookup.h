// The function lookup(), which maps a key to a value through a table that the user supplies.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash.h"
#include "functions/transform.h"
#include "value/address.h"
#include "value/number.h"

namespace logmill {

class LookupTable {
 public:
  explicit LookupTable(std::string path) : path_(std::move(path)) {}

  // Returns the value that the key has from now on, which is an earlier row's if there is one.
  std::string_view add(std::string_view key, std::string_view value);

  // Returns the value of the exact key, or else of the narrowest network that holds that address, or else null.
  [[nodiscard]] const std::string* find(std::string_view key) const;

  // Returns whether some key would be spelt differently in another encoding.
  [[nodiscard]] bool needsUtf8() const { return needsUtf8_; }

  [[nodiscard]] const std::string& path() const { return path_; }

  // The number of keys that were not found, in calls that have no default.
  [[nodiscard]] std::uint64_t misses() const { return std::max<std::uint64_t>(missesOfTexts_, missesOfNumbers_); }
  void addMisses(std::uint64_t count, bool areOfTexts) const {
    (areOfTexts ? missesOfTexts_ : missesOfNumbers_) += count;
  }

  DecimalMark decimalMark = DecimalMark::kUnspecified;  // The decimal separator in the table's values.

 private:
  std::string path_;
  // A call that is used both as a text and as a number is computed twice, so each use has its own count.
  mutable std::atomic<std::uint64_t> missesOfTexts_ = 0;
  mutable std::atomic<std::uint64_t> missesOfNumbers_ = 0;
  TextMap<std::string> rows_;
  std::map<unsigned, std::map<Address, const std::string*>, std::greater<>> networksByPrefix_;
  bool needsUtf8_ = false;
};

// Looks each text up in the table. A key that is not found, or is missing, gives `otherwise`, or else stays as it is.
Transform lookUp(const std::shared_ptr<const LookupTable>& table, const std::optional<std::string>& otherwise);

}  // namespace logmill
