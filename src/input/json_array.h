// JSON that is not an object to a line: an array of objects, objects that only wrap such arrays, or objects that are
// spread over several lines each.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "input/stream.h"

namespace logmill {

// Whether a text starts as one of these.
bool startsJsonArray(std::string_view start);

// Gives a line for each object. Whatever else stands among them gets a line too, so that it is accounted for. An
// array that is still open at the end is an error that names the file, unless that `mayGrow`.
std::unique_ptr<Stream> splitJsonArray(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow);

}  // namespace logmill
