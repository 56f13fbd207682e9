// The parts of a request line and of a URL, as logged. A part that is not there is kEmpty.
#pragma once

#include <string_view>

#include "base/arena.h"

namespace logmill {

struct RequestParts {
  std::string_view method;
  std::string_view url;
  std::string_view protocol;
};
RequestParts splitRequest(std::string_view request);

std::string_view urlPath(std::string_view url);
std::string_view urlQuery(std::string_view url);
// Without any fragment. A text that is no URL is taken to be a query string already.
std::string_view parametersIn(std::string_view url);

// Of an absolute URL, or of one that starts with a bare host.
std::string_view urlHost(std::string_view url);
// That in small letters and without `www.`, so that the spellings of one site are equal.
std::string_view urlSite(std::string_view url, Arena& scratch);
// Only of an absolute URL.
std::string_view absoluteUrlHost(std::string_view url);
std::string_view withoutPort(std::string_view host);
// The address in address:port, where IPv6 need not have brackets.
std::string_view beforeLastColon(std::string_view endpoint);

// Of a list such as X-Forwarded-For, and without a port: its first item, its last, and the first that is an address.
std::string_view firstClientIn(std::string_view list);
std::string_view lastClientIn(std::string_view list);
std::string_view firstAddressIn(std::string_view list);

}  // namespace logmill
