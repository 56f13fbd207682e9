// Converts JSON that does not have one object on each line: an array of objects, objects that only wrap such arrays, or
// objects that span several lines each.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "input/stream.h"

namespace logmill {

// Returns whether a text starts with one of the forms that `splitJsonArray` converts.
bool startsJsonArray(std::string_view start);

// Returns a stream with one line for each object. Any other value among the objects also gets a line, so that it is
// counted. Unless `mayGrow` is set, an array that is still open at the end throws an Error that names the file.
std::unique_ptr<Stream> splitJsonArray(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow);

}  // namespace logmill
