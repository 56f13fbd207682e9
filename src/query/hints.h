// Words that people bring from SQL and other tools, and what to say instead.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace logmill {

enum class WordKind : std::uint8_t { kCommand, kOption, kOperator, kFunction, kAggregate, kField };

// "; use --top", or nothing if the word is none of those.
std::string hintFor(WordKind kind, std::string_view word);

// That, or else the nearest of our own words.
std::string adviceFor(WordKind kind, std::string_view word, std::span<const std::string> ours);

}  // namespace logmill
