// Functions of a web request's path, query string, client address and user agent.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text/text.h"
#include "functions/transform.h"

namespace logmill {

// Gives the path with :id in place of each segment that is a number, a long hex string or a UUID.
Transform pathToRoute();

// Gives true unless the path has the extension of a static file.
Transform pathIsPage();

// Returns the class of a status, such as 5xx for 503. A value that is not a status stays as it is.
std::string_view statusClass(std::string_view status);

inline bool isStatusClass(std::string_view text) {
  return text.size() == 3 && isDigit(text[0]) && equalIgnoringCase(text.substr(1), "xx");
}

// Gives the first value of the named parameter in a query string, without decoding it.
Transform urlParameter(const std::string& name);

// Joins a path and a query string that were logged as separate fields.
Transform joinStemAndArgs();

// Takes $uri and $is_args from nginx's $uri$is_args$args, and gives $uri without the dash that stands for no $args.
Transform stemBeforeArgs();

// Implements net(): gives the network around each address. A value that is not an address stays as it is.
Transform networkOf(int prefixV4, int prefixV6);

enum class AgentTrait : std::uint8_t { kBot, kBrowser, kOs };

// Gives the name of a user agent's bot, browser or operating system, or a missing value if there is none.
Transform loggedAgentTrait(AgentTrait trait);

}  // namespace logmill
