// The probe and the multiline rules of the format `app`, which reads applications' logs.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "format/format.h"
#include "format/multiline.h"

namespace logmill {

Probe probeApp(const Sample& sample, const FormatOptions& options);

// What most of the log's records are. In a structured log, each whole JSON or logfmt line is a complete record.
enum class UsualRecord : std::uint8_t { kText, kStructured };

// `timeLayout` is the user's own layout of times, or is empty.
std::unique_ptr<MultilineRules> makeAppMultiline(UsualRecord usual, std::string_view timeLayout);

}  // namespace logmill
