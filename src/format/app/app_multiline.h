// Which lines of an application's log belong together.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "format/multiline.h"

namespace logmill {

// What most of the log's records are. Among JSON or logfmt, every such line is a record that nothing continues.
enum class UsualRecord : std::uint8_t { kText, kStructured };

// `timeLayout` is the user's own, or empty.
std::unique_ptr<MultilineRules> makeAppMultiline(UsualRecord usual, std::string_view timeLayout);

}  // namespace logmill
