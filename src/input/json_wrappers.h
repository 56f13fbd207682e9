// Recognizes JSON objects that only wrap an array of records. The known wrappers are listed in a table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace logmill {

struct JsonWrapper {
  // The names of the nested arrays, outermost first and separated by spaces. The last array holds the records. The path
  // is empty for an object that holds no records.
  std::string_view path;
  // The names of the other members that the wrapper may have. They describe no single record.
  std::string_view others;
  // An example that the tests read. They expect it to hold `sampleRecords` records.
  std::string_view sample;
  std::size_t sampleRecords = 2;
};

std::span<const JsonWrapper> jsonWrappers();

// This many bytes of an object are enough to tell whether it is a wrapper.
inline constexpr std::size_t kWrapperBytes = 64 * 1024;

// A quick test of the object's first member, which returns false for most objects that are records.
bool mayBeWrapper(std::string_view start);

// If `start` begins with a wrapper, returns its path. The text may end inside the object. Besides the known wrappers,
// any object counts whose only member is an array of objects that have a time, a level or a message.
std::optional<std::vector<std::string>> pathOfWrapper(std::string_view start);

}  // namespace logmill
