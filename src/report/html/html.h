// Helpers for writing HTML. Every text that comes from a log or from the user enters the page through `htmlText`.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace logmill {

inline constexpr std::size_t kLongestHtmlText = 320;

// Escapes any bytes for use in an element or a quoted attribute, and spells out control bytes. Output beyond
// `mostBytes` is replaced by an ellipsis, which is what bounds the size of the page.
std::string htmlText(std::string_view text, std::size_t mostBytes = kLongestHtmlText);

// Returns `layout` with each {{name}} replaced by that slot's content. Inserted content is not searched for slots.
std::string fillSlots(std::string_view layout,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> slots);

}  // namespace logmill
