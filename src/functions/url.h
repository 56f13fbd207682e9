// Extracts the parts of a request line and of a URL, without decoding them. A part that is absent is kEmpty.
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
// Returns the query string without any fragment. A text that is not a URL is taken to be a query string already.
std::string_view parametersIn(std::string_view url);

// Returns the host of an absolute URL, or of a URL that starts with a bare host.
std::string_view urlHost(std::string_view url);
// Returns the host in lower case and without `www.`, so that the spellings of one site are equal.
std::string_view urlSite(std::string_view url, Arena& scratch);
// Returns the site without its subdomains, as in example.com or example.co.uk. An address is returned whole.
std::string_view urlDomain(std::string_view url, Arena& scratch);
// Returns the host only if the URL is absolute.
std::string_view absoluteUrlHost(std::string_view url);
std::string_view withoutPort(std::string_view host);
// Returns the address in address:port, where an IPv6 address need not have brackets.
std::string_view beforeLastColon(std::string_view endpoint);

// These return the first item, the last item and the first address of a list such as X-Forwarded-For, without a port.
std::string_view firstClientIn(std::string_view list);
std::string_view lastClientIn(std::string_view list);
std::string_view firstAddressIn(std::string_view list);

}  // namespace logmill
