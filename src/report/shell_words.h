// Formats commands so that a reader can paste them into a shell.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace logmill {

// Quotes the words for a shell and joins them. The result is printable UTF-8, whatever bytes they hold.
std::string shellWords(std::span<const std::string> words);

// Quotes file names. A long list becomes a glob that matches exactly those files, or if very long, `FILE...`.
std::string shellFiles(std::span<const std::string> files);

// Quotes options, or returns `OPTION...` if they are too long to repeat under every panel.
std::string shellOptions(std::span<const std::string> options);

// Returns a condition of the query language that holds where `field` is `text`.
std::string conditionFor(std::string_view field, std::string_view text);

}  // namespace logmill
