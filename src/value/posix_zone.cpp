// Abseil reads a POSIX rule only from the end of a zone file, so it is given a file in memory that has nothing else.
#include "value/posix_zone.h"

#include <absl/time/internal/cctz/include/cctz/zone_info_source.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>

#include "base/text/text.h"

namespace logmill {
namespace {

namespace cctz = absl::time_internal::cctz;

constexpr std::string_view kScheme = "posix-rule:";

class RuleFile final : public cctz::ZoneInfoSource {
 public:
  // Builds an RFC 8536 file: the 32-bit data, the 64-bit data, and the rule, which applies after the last transition.
  explicit RuleFile(std::string_view rule) {
    using namespace std::string_view_literals;
    constexpr std::string_view kChangeIn1901 = "\xff\xff\xff\xff\x80\0\0\0\0"sv;
    constexpr std::string_view kUtc = "\0\0\0\0\0\0UTC\0"sv;
    std::string header("TZif2");
    header.resize(44);
    header[39] = 1;  // The number of local time types.
    header[43] = 4;  // The size of their abbreviations.
    bytes_ = concat(header, kUtc);
    header[35] = 1;  // The number of transitions.
    bytes_ += concat(header, kChangeIn1901, kUtc, "\n", rule, "\n");
  }

  std::size_t Read(void* to, std::size_t size) override {
    size = bytes_.copy(static_cast<char*>(to), size, read_);
    read_ += size;
    return size;
  }

  int Skip(std::size_t size) override {
    read_ = std::min(read_ + size, bytes_.size());
    return 0;
  }

 private:
  std::string bytes_;
  std::size_t read_ = 0;
};

std::unique_ptr<cctz::ZoneInfoSource> sourceOf(
    const std::string& name, const std::function<std::unique_ptr<cctz::ZoneInfoSource>(const std::string&)>& ofFile) {
  std::string_view rule = name;
  return consume(rule, kScheme) ? std::make_unique<RuleFile>(rule) : ofFile(name);
}

}  // namespace

std::optional<absl::TimeZone> zoneOfPosixRule(std::string_view rule) {
  absl::TimeZone zone;
  return std::ranges::count(rule, ',') == 2 && absl::LoadTimeZone(concat(kScheme, rule), &zone) ? std::optional(zone)
                                                                                                : std::nullopt;
}

}  // namespace logmill

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): Abseil's hook for other sources of zones.
absl::time_internal::cctz_extension::ZoneInfoSourceFactory
    absl::time_internal::cctz_extension::zone_info_source_factory = logmill::sourceOf;
