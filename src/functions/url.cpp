#include "functions/url.h"

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "value/address.h"

namespace logmill {
namespace {

constexpr std::array<char, 1 + kPadding> kRoot = {'/'};

// Returns what follows "scheme://", or a null view if the URL has no scheme.
std::string_view afterScheme(std::string_view url) {
  std::size_t size = 0;
  while (size < url.size() && (isLetter(url[size]) || (size > 0 && contains("+-.0123456789", url.substr(size, 1))))) {
    ++size;
  }
  return size > 0 && url.substr(size).starts_with("://") ? url.substr(size + 3) : std::string_view();
}

std::string_view withoutBrackets(std::string_view address) {
  return address.starts_with('[') && address.ends_with(']') ? address.substr(1, address.size() - 2) : address;
}

bool isAbsoluteUrl(std::string_view url) { return afterScheme(url).data() != nullptr; }

}  // namespace

RequestParts splitRequest(std::string_view request) {
  constexpr std::string_view kUsualEnding = " HTTP/1.1";
  if (request.size() > kUsualEnding.size()) {
    // The usual request is cut with no branch on its method, which the CPU could not predict.
    const auto head = load<std::uint64_t>(request.data());
    const std::uint64_t low = head & 0x7f * kEachByte;
    const std::uint64_t others = head | ~(low + (0x80 - 'A') * kEachByte) | (low + (0x7f - 'Z') * kEachByte);
    const auto size = static_cast<std::size_t>(std::countr_zero(others & 0x80 * kEachByte)) / 8;
    const std::size_t end = request.size() - kUsualEnding.size();
    if (size > 0 && size + 1 < end && request[size] == ' ' && request.substr(end).starts_with(" HTTP/") &&
        !isSpace(request[size + 1]) && !isSpace(request[end - 1]) && request.back() != ' ')
      return {request.substr(0, size), between(&request[size + 1], &request[end]), request.substr(end + 1)};
  }
  std::size_t size = 0;
  while (size < request.size() && (isLetter(request[size]) || (size > 0 && isAmong(request[size], "-_")))) ++size;
  if (size == 0 || size == request.size() || request[size] != ' ') return {kEmpty, kEmpty, kEmpty};
  std::string_view rest = request.substr(size);
  while (rest.ends_with(' ')) rest.remove_suffix(1);
  const std::size_t space = rest.rfind(' ');
  if (space == kNotFound || !rest.substr(space).starts_with(" HTTP/"))
    return {request.substr(0, size), trim(rest), kEmpty};
  return {request.substr(0, size), trim(rest.substr(0, space)), rest.substr(space + 1)};
}

std::string_view urlPath(std::string_view url) {
  const std::string_view path = url.substr(0, url.find('?'));
  if (path.starts_with('/') || !isAbsoluteUrl(path)) return path;
  const std::string_view rest = afterScheme(path);
  const std::size_t slash = rest.find('/');
  return slash == kNotFound ? std::string_view(kRoot.data(), 1) : rest.substr(slash);
}

std::string_view urlQuery(std::string_view url) {
  const std::size_t mark = url.find('?');
  return mark == kNotFound ? kEmpty : url.substr(mark + 1);
}

std::string_view parametersIn(std::string_view url) {
  url = url.substr(0, url.find('#'));
  const bool isUrl = url.starts_with('/') || isAbsoluteUrl(url) || url.find('?') < url.find('=');
  return isUrl ? urlQuery(url) : url;
}

std::string_view urlHost(std::string_view url) {
  if (isAbsoluteUrl(url)) url = afterScheme(url);
  consume(url, "//");
  url = between(url.data(),
                std::find_if(url.data(), endOf(url), [](char c) { return c == '/' || c == '?' || c == '#'; }));
  if (const std::size_t at = url.rfind('@'); at != kNotFound) url.remove_prefix(at + 1);
  return withoutPort(url);
}

std::string_view urlSite(std::string_view url, Arena& scratch) {
  std::string_view host = urlHost(url);
  if (std::ranges::any_of(host, [](char c) { return lowerAscii(c) != c; })) {
    char* const lower = scratch.allocate(host.size());
    host = between(lower, std::ranges::transform(host, lower, [](char c) { return lowerAscii(c); }).out);
  }
  if (host.ends_with('.')) host.remove_suffix(1);
  consume(host, "www.");
  return host;
}

std::string_view urlDomain(std::string_view url, Arena& scratch) {
  const std::string_view site = urlSite(url, scratch);
  std::string_view before = site;
  const auto takeLastLabel = [&before] {
    const std::string_view label = before.substr(before.rfind('.') + 1);
    before.remove_suffix(std::min(label.size() + 1, before.size()));
    return label;
  };
  const std::string_view top = takeLastLabel();
  if (top.empty() || !isLetter(top[0]) || contains(site, ":")) return site;
  // Many countries register names one level down, under a few usual labels.
  if (isListed(takeLastLabel(), "ac co com edu go gob gov ne net or org") && top.size() == 2) takeLastLabel();
  return site.substr(before.empty() ? 0 : before.size() + 1);
}

std::string_view absoluteUrlHost(std::string_view url) { return isAbsoluteUrl(url) ? urlHost(url) : kEmpty; }

std::string_view firstClientIn(std::string_view list) {
  const std::string_view item = trim(takeUntil(list, ','));
  return withoutBrackets(item.ends_with(':') ? item : withoutPort(item));
}

std::string_view lastClientIn(std::string_view list) { return firstClientIn(list.substr(list.rfind(',') + 1)); }

std::string_view firstAddressIn(std::string_view list) {
  while (!list.empty()) {
    if (const std::string_view client = firstClientIn(takeUntil(list, ',')); parseAddress(client)) return client;
  }
  return kEmpty;
}

std::string_view withoutPort(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon == kNotFound) return host;
  const std::string_view name = host.substr(0, colon);
  const bool isBareIpv6 = contains(name, ":") && !name.ends_with(']');
  return isBareIpv6 || !(isDigits(host.substr(colon + 1)) || colon + 1 == host.size()) ? host : name;
}

std::string_view beforeLastColon(std::string_view endpoint) {
  return withoutBrackets(endpoint.substr(0, endpoint.rfind(':')));
}

}  // namespace logmill
