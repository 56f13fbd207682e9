#include "format/derived.h"

#include "base/text.h"
#include "base/text_map.h"
#include "format/url.h"
#include "format/user_agent.h"

namespace logmill {
namespace {

constexpr std::array<char, 9 + kPadding> kTruthWords = {"truefalse"};
constexpr std::string_view kTrue(kTruthWords.data(), 4);
constexpr std::string_view kFalse(kTruthWords.data() + 4, 5);

// In byte order.
constexpr auto kAssetEndings = std::to_array<std::string_view>(
    {"7z",  "apk",  "avi", "avif", "bmp",         "bz2",  "css",  "deb",   "dmg", "eot", "exe", "flv", "gif",  "gz",
     "ico", "iso",  "jar", "jpeg", "jpg",         "js",   "m4a",  "map",   "mjs", "mov", "mp3", "mp4", "mpeg", "mpg",
     "msi", "ogg",  "otf", "pdf",  "png",         "rar",  "rpm",  "svg",   "swf", "tar", "tgz", "tif", "tiff", "ttf",
     "txt", "wasm", "wav", "webm", "webmanifest", "webp", "woff", "woff2", "xbm", "xz",  "zip", "zst"});
static_assert(std::is_sorted(kAssetEndings.begin(), kAssetEndings.end()));

std::string_view isPage(std::string_view path) {
  constexpr std::size_t kLongestEnding = 11;
  std::array<char, kLongestEnding> ending{};
  char* const end = ending.data() + ending.size();
  char* start = end;
  for (; !path.empty() && path.back() != '.'; path.remove_suffix(1)) {
    if (start == ending.data() || path.back() == '/') return kTrue;
    *--start = lowerAscii(path.back());
  }
  return !path.empty() && std::binary_search(kAssetEndings.begin(), kAssetEndings.end(), between(start, end)) ? kFalse
                                                                                                              : kTrue;
}

bool isIdentifier(std::string_view segment) {
  constexpr std::size_t kShortestLongHex = 16;
  constexpr std::string_view kUuid = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return isDigits(segment) ||
         (segment.size() >= kShortestLongHex && std::all_of(segment.begin(), segment.end(), isHexDigit)) ||
         std::equal(segment.begin(), segment.end(), kUuid.begin(), kUuid.end(),
                    [](char c, char wanted) { return wanted == '-' ? c == '-' : isHexDigit(c); });
}

Transform route() {
  return eachValue([route = std::string()](std::string_view path, Arena& scratch) mutable {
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

template <AgentTrait kTrait>
Transform trait() {
  return eachValueCached([](std::string_view logged) {
    if (contains(logged, " ")) return agentTrait(kTrait, logged);
    // IIS logs a space as +, and CloudFront as %20.
    const std::string_view space = contains(logged, "%20") ? "%20" : "+";
    std::string agent;
    while (!logged.empty()) {
      if (consume(logged, space)) {
        agent += ' ';
      } else {
        agent += logged.front();
        logged.remove_prefix(1);
      }
    }
    return agentTrait(kTrait, agent);
  });
}

}  // namespace

Transform eachValueCached(std::function<std::string(std::string_view)> function) {
  constexpr std::size_t kCacheBytes = 4 * kMiB;
  constexpr std::size_t kEntryOverhead = 128;
  return eachValue([function = std::move(function), cache = TextMap<std::string>(), bytes = std::size_t{0}](
                       std::string_view value, Arena& scratch) mutable {
    auto found = cache.find(value);
    if (found == cache.end()) {
      if (bytes > kCacheBytes) {
        cache.clear();
        bytes = 0;
      }
      found = cache.emplace(value, function(value)).first;
      bytes += kEntryOverhead + value.size() + found->second.size();
    }
    return scratch.copy(found->second);
  });
}

Field derive(std::string name, Transform transform, std::vector<Field> sources) {
  const Field::Presence presence = sources.front().presence;
  if (sources.front().isNeverLogged()) return {.name = std::move(name), .presence = presence};
  return {
      .name = std::move(name), .transform = std::move(transform), .sources = std::move(sources), .presence = presence};
}

std::span<const Derivation> derivations() {
  static constexpr auto kDerivations = std::to_array<Derivation>({
      {"path", "url", eachPart<urlPath>},
      {"query", "url", eachPart<urlQuery>},
      {"route", "path", route},
      {"page", "path", eachPart<isPage>},
      {"ua", "user_agent", firstPresent},
      {"ua", "http_user_agent", firstPresent},
      {"bot", "ua", trait<AgentTrait::kBot>},
      {"browser", "ua", trait<AgentTrait::kBrowser>},
      {"os", "ua", trait<AgentTrait::kOs>},
  });
  return kDerivations;
}

Transform firstPresent() {
  return [](std::span<const Column* const> sources, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      const auto present = std::find_if(sources.begin(), sources.end() - 1,
                                        [row](const Column* source) { return !isMissing((*source)[row]); });
      out[row] = (**present)[row];
    }
  };
}

Transform joinWithSpaces() {
  return [](std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      std::string text;
      for (const Column* source : sources) {
        if (!isMissing((*source)[row])) text.append(text.empty() ? "" : " ").append((*source)[row]);
      }
      out[row] = scratch.copy(text);
    }
  };
}

Transform joinDateAndClock() {
  return [](std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      const std::string_view date = (*sources[0])[row];
      const std::string_view clock = trim((*sources[1])[row]);
      if (clock.find(':') <= 2) {
        out[row] = scratch.copy(concat(date, " ", clock));
      } else {
        out[row] = clock.size() >= date.size() ? clock : date;
      }
    }
  };
}

}  // namespace logmill
