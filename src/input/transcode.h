// Converts other character encodings to UTF-8 with ICU.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "input/stream.h"

namespace logmill {

// This byte replaces input that is invalid in its encoding. It never occurs in valid UTF-8.
inline constexpr char kUndecodable = '\xff';

// Returns ICU's canonical name for an encoding. Throws a usage error if the encoding is not built in.
std::string checkedEncoding(const std::string& name);

// Returns a stream of `source` converted from `encoding` to UTF-8.
std::unique_ptr<Stream> transcode(const std::string& encoding, std::unique_ptr<PeekStream> source);
// Returns a function that converts one whole text at a time from `encoding` to UTF-8.
std::function<std::string(std::string_view)> textDecoder(const std::string& encoding);

}  // namespace logmill
