// The JSON objects that only wrap an array of records, as rows of data.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace logmill {

struct JsonWrapper {
  // The names of the arrays from the outside in, with spaces between. The last holds the records. It is empty for an
  // object that holds none.
  std::string_view path;
  // The other members that it may have, which say nothing of any one record.
  std::string_view others;
  // The tests read it, and expect that many records.
  std::string_view sample;
  std::size_t sampleRecords = 2;
};

std::span<const JsonWrapper> jsonWrappers();

// So much of an object is enough to tell whether it is a wrapper.
inline constexpr std::size_t kWrapperBytes = 64 * 1024;

// A look at the first member, which is false for most objects that are records.
bool mayBeWrapper(std::string_view start);

// The path of the wrapper that the text starts with, if it does. The text may end within the object. Besides the known
// ones, that is any object whose only member is an array of objects that have a time, a level or a message.
std::optional<std::vector<std::string>> pathOfWrapper(std::string_view start);

}  // namespace logmill
