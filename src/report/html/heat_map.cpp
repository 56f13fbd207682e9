#include "report/html/heat_map.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/text/text.h"
#include "report/html/formatting.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kDays = 7;
constexpr std::size_t kHours = 24;
constexpr int kShades = 8;  // The style sheet defines shade0, for no records, up to shade8.

// The mean for each (weekday, hour). An hour that the log does not cover has no entry, which differs from a mean of 0.
using Week = std::map<std::pair<std::size_t, std::size_t>, Decimal>;

// Computes the means to six decimal places, as `avg` does.
Week meansOf(const Panel& hours) {
  constexpr Decimal kMillionth = kDecimalOne / 1'000'000;
  Week week;
  Week counts;
  for (const PanelRow& row : hours.rows) {
    const std::pair cell(weekdayIndex(row.key.wallClock), static_cast<std::size_t>(row.key.wallClock.hour()));
    week[cell] += row.values.front().number;
    ++counts[cell];
  }
  for (auto& [cell, mean] : week) mean = divideRounding(mean, counts[cell] * kMillionth) * kMillionth;
  return week;
}

std::string hourName(std::size_t hour) { return concat(hour < 10 ? "0" : "", hour); }

std::string meanText(Decimal mean) { return readableNumber(toDouble(mean), Unit::kNone); }

// Maps a mean to a shade. The scale spans the nonzero means, without the lowest and highest twentieth. So differences
// show on a site that is always busy, and a few unusual hours, such as the log's first, do not flatten the rest.
class Scale {
 public:
  explicit Scale(const Week& week) {
    std::vector<Decimal> means;
    for (const auto& [cell, mean] : week) {
      if (mean > 0) means.push_back(mean);
    }
    std::ranges::sort(means);
    const std::size_t odd = means.size() / 20;
    least_ = means.at(odd);
    most_ = means.at(means.size() - 1 - odd);
  }

  [[nodiscard]] int shadeOf(Decimal mean) const {
    if (mean == 0) return 0;
    if (mean < least_ || mean > most_) return mean < least_ ? 1 : kShades;
    return least_ == most_ ? kShades / 2
                           : 1 + static_cast<int>(divideRounding((mean - least_) * (kShades - 1), most_ - least_));
  }

  [[nodiscard]] std::string legend() const {
    std::string html = concat(R"(<p class="scale">≤ )", meanText(least_));
    for (int shade = 1; shade <= kShades; ++shade) html += concat(R"(<i class="shade)", shade, R"("></i>)");
    return concat(html, "≥ ", meanText(most_), "</p>");
  }

 private:
  Decimal least_ = 0;
  Decimal most_ = 0;
};

}  // namespace

std::string heatMap(const Panel& hours, std::string_view record) {
  const Week week = meansOf(hours);
  const Scale scale(week);
  std::string html = R"(<table class="heat"><thead><tr><th></th>)";
  for (std::size_t hour = 0; hour < kHours; hour += 3) html += concat(R"(<th colspan="3">)", hourName(hour), "</th>");
  html += "</tr></thead><tbody>\n";
  for (std::size_t day = 0; day < kDays; ++day) {
    html += concat("<tr><th>", weekdayName(day), "</th>");
    for (std::size_t hour = 0; hour < kHours; ++hour) {
      const auto found = week.find({day, hour});
      html += found == week.end() ? "<td></td>"
                                  : concat(R"(<td class="shade)", scale.shadeOf(found->second), R"(" data-value=")",
                                           decimalText(found->second), R"(" title=")", weekdayName(day), " ",
                                           hourName(hour), ":00: ", meanText(found->second), " ", record,
                                           found->second == kDecimalOne ? "" : "s", R"( on average"></td>)");
    }
    html += "</tr>\n";
  }
  return concat(html, "</tbody></table>", scale.legend());
}

}  // namespace logmill
