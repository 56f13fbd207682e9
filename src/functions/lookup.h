// The function lookup(), which maps a key to a value through a table that the user supplies.
#pragma once

#include <atomic>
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

  // If several rows have the same key, the first one wins.
  void add(std::string_view key, std::string_view value);

  // Returns the value of the exact key, or else of the narrowest network that holds that address, or else null.
  [[nodiscard]] const std::string* find(std::string_view key) const;

  // Returns whether some key would be spelt differently in another encoding.
  [[nodiscard]] bool needsUtf8() const { return needsUtf8_; }

  [[nodiscard]] const std::string& path() const { return path_; }

  // Returns whether keys have been looked up, and none was ever found.
  [[nodiscard]] bool isUnmatched() const { return wasAsked_ && !hadRow_; }

  DecimalMark decimalMark = DecimalMark::kUnspecified;  // The decimal separator in the table's values.

 private:
  [[nodiscard]] const std::string* rowOf(std::string_view key) const;

  std::string path_;
  mutable std::atomic<bool> wasAsked_ = false;
  mutable std::atomic<bool> hadRow_ = false;
  TextMap<std::string> rows_;
  std::map<unsigned, std::map<Address, const std::string*>, std::greater<>> networksByPrefix_;
  bool needsUtf8_ = false;
};

// Looks each text up in the table. A key that is not found, or is missing, gives `otherwise`, or else stays as it is.
Transform lookUp(const std::shared_ptr<const LookupTable>& table, const std::optional<std::string>& otherwise);

}  // namespace logmill
