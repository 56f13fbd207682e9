// Hints tell a user who types a word from SQL or another tool what logmill calls it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace logmill {

enum class WordKind : std::uint8_t { kCommand, kOption, kOperator, kFunction, kAggregate, kField };

// Returns the end of a message, such as "; use --top", or an empty text if there is no hint for the word.
std::string hintFor(WordKind kind, std::string_view word);

// Like hintFor, but falls back to suggesting the most similar word in `ours`.
std::string adviceFor(WordKind kind, std::string_view word, std::span<const std::string> ours);

// The two ways to aggregate an aggregate.
inline constexpr std::string_view kNestedAggregateAdvice =
    "you can do this in two ways:\n"
    "  add `over KEYS` for a field of each record:  logmill query --agg 'max(count over ip)'\n"
    "  or pipe the groups into a second logmill:    logmill query --by ip -O jsonl | logmill query --agg 'avg(count)'";

}  // namespace logmill
