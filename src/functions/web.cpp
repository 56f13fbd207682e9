#include "functions/web.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"
#include "value/address.h"
#include "value/column.h"

namespace logmill {
namespace {

// The extensions of static files, in sorted order.
constexpr auto kAssetEndings = std::to_array<std::string_view>(
    {"7z",  "apk",  "avi", "avif", "bmp",         "bz2",  "css",  "deb",   "dmg", "eot", "exe", "flv", "gif",  "gz",
     "ico", "iso",  "jar", "jpeg", "jpg",         "js",   "m4a",  "map",   "mjs", "mov", "mp3", "mp4", "mpeg", "mpg",
     "msi", "ogg",  "otf", "pdf",  "png",         "rar",  "rpm",  "svg",   "swf", "tar", "tgz", "tif", "tiff", "ttf",
     "txt", "wasm", "wav", "webm", "webmanifest", "webp", "woff", "woff2", "xbm", "xz",  "zip", "zst"});
static_assert(std::is_sorted(kAssetEndings.begin(), kAssetEndings.end()));

bool isPage(std::string_view path) {
  constexpr std::size_t kLongestEnding = 11;
  std::array<char, kLongestEnding> ending{};
  char* const end = ending.data() + ending.size();
  char* start = end;
  for (; !path.empty() && path.back() != '.'; path.remove_suffix(1)) {
    if (start == ending.data() || path.back() == '/') return true;
    *--start = lowerAscii(path.back());
  }
  // Only the few endings with the same first byte are compared.
  static constexpr auto kFirstWith = [] {
    std::array<std::uint8_t, 257> firsts{};
    for (const std::string_view asset : kAssetEndings) ++firsts.at(static_cast<std::uint8_t>(asset[0]) + 1);
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    return firsts;
  }();
  if (path.empty() || start == end) return true;
  const auto first = static_cast<std::uint8_t>(*start);
  return std::none_of(
      kAssetEndings.begin() + kFirstWith[first], kAssetEndings.begin() + kFirstWith[first + 1],
      [&](std::string_view asset) { return std::ranges::equal(asset, between(start, end), std::equal_to()); });
}

bool isIdentifier(std::string_view segment) {
  constexpr std::size_t kShortestLongHex = 16;
  constexpr std::string_view kUuid = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return isDigits(segment) ||
         (segment.size() >= kShortestLongHex && std::all_of(segment.begin(), segment.end(), isHexDigit)) ||
         std::equal(segment.begin(), segment.end(), kUuid.begin(), kUuid.end(),
                    [](char c, char wanted) { return wanted == '-' ? c == '-' : isHexDigit(c); });
}

}  // namespace

Transform pathToRoute() {
  return eachText([route = std::string()](std::string_view path, Arena& scratch) mutable {
    route.clear();
    const char* copied = path.data();
    for (std::string_view rest = path; !rest.empty();) {
      const std::string_view segment = takeUntil(rest, '/');
      if (!isIdentifier(segment)) continue;
      route.append(between(copied, segment.data())).append(":id");
      copied = endOf(segment);
    }
    return route.empty() ? path : scratch.copy(route.append(between(copied, endOf(path))));
  });
}

Transform pathIsPage() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& paths = *arguments[0];
    for (const Row row : rows)
      out.tags[row] = paths.tags[row] == Tag::kText ? tagOf(isPage(paths.texts[row])) : paths.tags[row];
  };
}

std::string_view statusClass(std::string_view status) {
  static constexpr std::array<char, 30 + kPadding> kClasses = {"0xx1xx2xx3xx4xx5xx6xx7xx8xx9xx"};
  if (status.size() != 3 || !isDigits(status)) return status;
  return {&kClasses.at(3 * static_cast<std::size_t>(status[0] - '0')), 3};
}

Transform urlParameter(const std::string& name) {
  return eachText([name](std::string_view query, Arena&) {
    while (!query.empty()) {
      std::string_view pair = takeUntil(query, '&');
      if (takeUntil(pair, '=') == name) return pair;
    }
    return kEmpty;
  });
}

Transform joinStemAndArgs() {
  return [](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      const std::string_view stem = arguments[0]->texts[row];
      std::string_view args = arguments[1]->texts[row];
      consume(args, "?");
      out.setText(row, isMissing(args) || contains(stem, "?") ? stem : scratch.copy(concat(stem, "?", args)));
    }
  };
}

Transform stemBeforeArgs() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      std::string_view stem = arguments[0]->texts[row];
      if (arguments[1]->tags[row] == Tag::kMissing && stem.ends_with('-')) stem.remove_suffix(1);
      out.setText(row, stem);
    }
  };
}

Transform networkOf(int prefixV4, int prefixV6) {
  return eachText([prefixV4, prefixV6](std::string_view text, Arena& scratch) {
    const std::optional<Address> address = parseAddress(text);
    return address ? networkText(*address, static_cast<unsigned>(address->isV6 ? prefixV6 : prefixV4), scratch) : text;
  });
}

}  // namespace logmill
