#include "report/html/formatting.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

std::string htmlCharacter(std::string_view bytes) {
  switch (bytes.front()) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&#34;";
    default:
      return printable(bytes);
  }
}

std::string fixedPoint(double value, int places) {
  std::array<char, 64> digits{};
  const auto [end, error] = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, places);
  return std::string(error == std::errc() ? between(digits.data(), end) : "0");
}

std::string readableSeconds(double seconds) {
  const long whole = std::lround(std::min(seconds, 1e15));
  if (whole >= 6000)
    return concat(withThousands(static_cast<std::uint64_t>(whole / 3600)), " h ", whole / 60 % 60, " min");
  if (whole >= 100) return concat(whole / 60, " min ", whole % 60, " s");
  if (std::abs(seconds) >= 0.9995) return withThousands(fixedPoint(seconds, seconds < 10 ? 2 : 1)) + " s";
  return rounded(seconds * 1000, seconds < 0.001 ? 3 : (seconds < 0.01 ? 1 : 0)) + " ms";
}

// Rounding must not show a small share as 0%, or a large share as 100%.
std::string readablePercent(double percent) {
  if (percent == 0 || percent == 100) return rounded(percent, 0) + "%";
  if (percent < 0.01) return "&lt;0.01%";
  if (percent > 99.9) return "&gt;99.9%";
  return fixedPoint(percent, percent < 0.095 ? 2 : 1) + "%";
}

}  // namespace

std::string htmlText(std::string_view text, std::size_t mostBytes) {
  std::string html;
  while (!text.empty()) {
    const std::size_t size = firstCharacter(text).size;
    const std::string character = htmlCharacter(text.substr(0, size));
    if (html.size() + character.size() > mostBytes) return html + "…";
    html += character;
    text.remove_prefix(size);
  }
  return html;
}

std::string rounded(double value, int places) {
  std::string text = fixedPoint(value, places);
  if (places > 0 && contains(text, ".")) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string readableNumber(double value, Unit unit) {
  if (unit == Unit::kBytes) return readableSize(value);
  if (unit == Unit::kSeconds) return readableSeconds(value);
  if (unit == Unit::kPercent) return readablePercent(value);
  return withThousands(rounded(value, value < 10 ? 2 : (value < 100 ? 1 : 0)));
}

std::string readableValue(const PanelValue& value, Unit unit) {
  return value.tag == Tag::kMissing ? "–" : readableNumber(value.approximate(), unit);
}

std::string axisNumber(double value, Unit unit) {
  if (value == 0) return "0";
  if (unit == Unit::kPercent) return rounded(value, 4) + "%";
  constexpr std::array kCounts = {"", "k", "M", "G", "T", "P", "E"};
  constexpr std::array kSizes = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  std::size_t scale = 0;
  for (; value >= 1000 && scale + 1 < kCounts.size(); ++scale) value /= 1000;
  return rounded(value, 1) + (unit == Unit::kBytes ? kSizes : kCounts).at(scale);
}

std::vector<absl::CivilSecond> bucketStarts(const Panel& timeline) {
  std::vector<absl::CivilSecond> starts;
  starts.reserve(timeline.rows.size());
  for (const PanelRow& row : timeline.rows) starts.push_back(row.key.wallClock);
  return starts;
}

std::string_view bucketLayout(std::span<const absl::CivilSecond> starts, bool logSpansYears) {
  const auto all = [&](auto holds) { return std::ranges::all_of(starts, holds); };
  const bool spansYears = logSpansYears || starts.front().year() != starts.back().year();
  if (!all([](absl::CivilSecond time) { return time.second() == 0; }))
    return spansYears ? "%a %-d %b %Y %H:%M:%S" : "%a %-d %b %H:%M:%S";
  if (!all(isMidnight) || starts.size() == 1) return spansYears ? "%a %-d %b %Y %H:%M" : "%a %-d %b %H:%M";
  return all([](absl::CivilSecond time) { return time.day() == 1; }) ? "%b %Y" : "%a %-d %b %Y";
}

}  // namespace logmill
