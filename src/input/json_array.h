// Converts JSON that does not have one object on each line: an array of objects, objects that only wrap such arrays, or
// objects that span several lines each.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "input/stream.h"

namespace logmill {

// Describes a JSON object that only wraps an array of records.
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

// Returns whether a text starts with one of the forms that `splitJsonArray` converts.
bool startsJsonArray(std::string_view start);
// Like `startsJsonArray`, for a stream. It waits for more bytes only if the text starts with [ or {.
bool holdsJsonArray(PeekStream& stream);

// Returns a stream with one line for each object. Any other value among the objects also gets a line, so that it is
// counted. Unless `mayGrow` is set, an array that is still open at the end throws an Error that names the file.
std::unique_ptr<Stream> splitJsonArray(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow);

}  // namespace logmill
