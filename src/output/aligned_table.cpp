// Writes the human-readable table: aligned by display width, with shares, bars and readable numbers.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "output/cell_style.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "value/address.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kShareWidth = 6;
constexpr std::size_t kShortestBar = 8;
constexpr std::size_t kLongestBar = 24;
constexpr std::size_t kLongestChartBar = 60;
constexpr std::size_t kLongestCellBar = 12;
constexpr std::size_t kNarrowestText = 8;
// Outside a terminal no text is cut. A text wider than this overflows its column, so that it does not pad every row.
constexpr std::size_t kWidestPaddedText = 120;
// Column widths and the scale of the bars come from the first rows, as many as fit in this much memory.
constexpr std::size_t kHeldBytes = 4 * kMiB;

std::string shareText(double share) {
  const auto tenths = std::llround(share * 1000);
  return share > 0 && tenths == 0 ? "<0.1%" : concat(tenths / 10, ".", tenths % 10, "%");
}

std::string bar(double fraction, std::size_t width) {
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(fraction > 0) || width == 0) return "";
  const double length = std::min(fraction, 1.0) * static_cast<double>(width);
  const auto eighths = std::max<std::size_t>(1, static_cast<std::size_t>(std::llround(length * 8)));
  std::string text;
  for (std::size_t full = 0; full < eighths / 8; ++full) text += "█";
  return text + kEighths.at(eighths % 8);
}

std::string padding(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, displayWidth(text)), ' ');
}

// Shortens qualified names, so that org.example.db.Pool becomes …Pool.
std::string withoutPackages(std::string_view message) {
  const auto isOfName = [](char c) { return isAlphanumeric(c) || isAmong(c, "._$"); };
  std::string text;
  while (!message.empty()) {
    const std::string_view name = between(message.data(), std::find_if_not(message.data(), endOf(message), isOfName));
    const std::size_t dot = name.substr(0, name.size() - 1).rfind('.');
    const bool isQualified = dot != kNotFound && name.find('.') < dot && isLetter(name[0]) && isCapital(name[dot + 1]);
    text.append(isQualified ? "…" : "")
        .append(name.empty() ? message.substr(0, 1) : name.substr(isQualified ? dot + 1 : 0));
    message.remove_prefix(std::max<std::size_t>(1, name.size()));
  }
  return text;
}

// Fits a printable message into `width` columns. The least informative parts are removed first: the packages of
// qualified names, then a leading thread name in brackets, and only then the middle of the message.
std::string abridged(std::string_view message, std::size_t width) {
  if (displayWidth(message) <= width) return std::string(message);
  std::string text = withoutPackages(message);
  const std::size_t end = text.find("] ");
  if (displayWidth(text) > width && text.starts_with('[') && end != kNotFound)
    text = concat(std::string_view(text).substr(end + 2).starts_with("…") ? "" : "…", text.substr(end + 2));
  // A message says most at its start, but its last word may be the name of an exception.
  std::string_view lastWord = std::string_view(text).substr(text.rfind(' ') + 1);
  consume(lastWord, "…");
  const bool endsInName = !lastWord.empty() && isCapital(lastWord[0]);
  return fitWidthKeepingEnd(text, width, endsInName ? std::min(displayWidth(lastWord), width / 2) : width / 3);
}

// Like fitWidthKeepingEnd, but shows the text from the word at which it first differs from another.
std::string fitWidthKeepingDifference(std::string_view text, std::string_view other, std::size_t width) {
  const std::string_view same = between(text.data(), std::ranges::mismatch(text, other).in1);
  const std::string head = fitWidth(same, width / 3);
  std::size_t start = same.size();
  while (start > 0 && (!isAscii(same[start - 1]) || isAlphanumeric(same[start - 1])) && same.size() - start < width / 4)
    --start;
  while (start > 0 && start < text.size() && firstCharacter(text.substr(start)).code < 0) --start;
  if (head == same) return fitWidth(text, width);
  return head + fitWidth(text.substr(start), width - displayWidth(head));
}

// An address may have a port, and an IPv6 address then has brackets.
bool isAddress(std::string_view text) {
  std::string_view host = text.substr(0, text.rfind(':'));
  if (consume(host, "[")) host = takeUntil(host, ']');
  return parseAddress(text) || parseAddress(host);
}

double sizeOf(const Value& value) {
  if (value.tag == Tag::kText) return toDouble(parseNumber(value.text).value_or(0));
  return value.tag == Tag::kNumber ? toDouble(value.number) : 0;
}

class TableWriter final : public RowWriter {
 public:
  TableWriter(Sink& sink, const OutputOptions& options)
      : sink_(sink), options_(options), screenWidth_(options.width > 0 ? options.width : sink.width()) {}

  void begin(const ResultHeader& header) override {
    header_ = header;
    columns_.resize(header.columns.size());
    // A percentage with its own bar stands beside its count, so a short title is enough and leaves room for the bar.
    for (std::size_t i = 0; i < columns_.size() && header.bars == ResultHeader::Bars::kOfPercentages; ++i) {
      if (hasOwnBar(i)) header_.columns[i].title = "share";
    }
    // The two columns that follow each value of a comparison get short titles too.
    for (std::size_t i = firstValue(); header.isComparison && i + 2 < columns_.size(); i += 3) {
      if (!header_.columns[i + 1].title.starts_with(header_.columns[i].title)) break;
      header_.columns[i + 1].title = "before";
      header_.columns[i + 2].title = "change";
      header_.columns[i + 2].showsPlus = true;
    }
  }

  void row(std::span<const Value> cells) override {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns_[i].held.push_back({cells[i].tag, cells[i].number, texts_.copy(cells[i].text)});
      heldBytes_ += sizeof(Value) + cells[i].text.size();
    }
    if (heldBytes_ >= kHeldBytes) flush();
  }

  void flush() override {
    if (heldBytes_ > 0) writeHeld(/*isAll=*/false);
  }

  void end(std::uint64_t more) override {
    if (columns_.empty()) return;
    writeHeld(/*isAll=*/true);
    writeNote(more, "more");
  }

 private:
  struct TableColumn {
    std::vector<Value> held;
    std::unique_ptr<CellStyle> style;
    std::size_t cellWidth = 0;  // The width of the widest cell.
    std::size_t width = 0;
    std::size_t leastWidth = 0;
    double largest = 0;
    bool hasNegative = false;
    TextMap<std::string> cutTexts;  // Special cuts for texts that would look alike if cut in the usual way.
  };

  [[nodiscard]] std::string styled(const std::string& text, std::string_view style) const {
    return options_.colour && !text.empty() ? concat("\x1b[", style, "m", text, "\x1b[0m") : text;
  }

  void writeNote(std::uint64_t rows, std::string_view which) {
    if (rows > 0) sink_.write(styled("… " + counted(rows, concat(which, " row")), "2") + "\n");
  }

  void writeHeld(bool isAll) {
    if (!std::exchange(isLaidOut_, true)) {
      layOut(isAll);
      sink_.write(styled(titleLine(), "1") + "\n");
      writeNote(header_.earlierRows, "earlier");
    }
    for (std::size_t row = 0; row < columns_.front().held.size(); ++row) sink_.write(rowLine(row) + "\n");
    for (TableColumn& column : columns_) column.held.clear();
    texts_.clear();
    heldBytes_ = 0;
  }

  [[nodiscard]] std::size_t firstValue() const {
    return static_cast<std::size_t>(std::ranges::count(header_.columns, true, &ResultColumn::isKey));
  }
  [[nodiscard]] bool hasBarsInRow() const { return header_.bars > ResultHeader::Bars::kOfSorted; }
  [[nodiscard]] bool hasOwnBar(std::size_t index) const {
    const ResultColumn& column = header_.columns[index];
    if (header_.bars == ResultHeader::Bars::kOfComparison) {
      const std::size_t current = header_.sortedColumn - (header_.sortedColumn - firstValue()) % 3;
      return index == current || index == current + 1;
    }
    return hasBarsInRow() && !column.isKey &&
           (header_.bars == ResultHeader::Bars::kOfEachValue || column.unit == Unit::kPercent);
  }
  [[nodiscard]] std::size_t ownBarWidth(std::size_t column) const {
    return hasOwnBar(column) && barWidth_ > 0 ? 1 + barWidth_ : 0;
  }

  void measure() {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      TableColumn& column = columns_[i];
      column.cellWidth = 0;
      for (const Value& value : column.held)
        column.cellWidth = std::max(column.cellWidth, displayWidth(column.style->show(value)));
      column.width = std::max(column.cellWidth, displayWidth(printable(header_.columns[i].title)));
      column.width = std::min(column.width, screenWidth_ > 0 ? screenWidth_ : kWidestPaddedText);
    }
  }

  void layOut(bool isAll) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      TableColumn& column = columns_[i];
      // A value and its earlier value are shown in the same unit.
      std::vector<Value> sample = column.held;
      const std::size_t place = header_.isComparison && i >= firstValue() ? (i - firstValue()) % 3 : 2;
      if (const std::size_t other = place == 0 ? i + 1 : i - 1; place < 2 && other < columns_.size())
        sample.insert(sample.end(), columns_[other].held.begin(), columns_[other].held.end());
      column.style = std::make_unique<CellStyle>(header_.columns[i], header_.zone, options_.knowsSeconds, sample);
      for (const Value& value : column.held) {
        column.largest = std::max(column.largest, sizeOf(value));
        column.hasNegative |= sizeOf(value) < 0;
      }
    }
    unifyBarScales();
    measure();
    const TableColumn& ranked = columns_[header_.sortedColumn];
    const bool comparable = header_.bars != ResultHeader::Bars::kNone && header_.columns.front().isKey &&
                            !header_.columns.back().isKey && (ranked.largest > 0 || hasBarsInRow());
    showsShares_ =
        comparable && header_.showsShares && !ranked.hasNegative && header_.sortedTotal.value_or(0) >= ranked.largest;
    if (comparable) barWidth_ = hasBarsInRow() ? kLongestCellBar : (header_.isChart ? kLongestChartBar : kLongestBar);
    if (screenWidth_ == 0) return;
    fitScreen(isAll);
    for (std::size_t i = 0; i < columns_.size(); ++i) tellCutTextsApart(i);
  }

  // The bars in a row are compared with each other. In a chart they are compared down each column instead.
  void unifyBarScales() {
    if (header_.bars == ResultHeader::Bars::kOfEachValue && header_.isChart) return;
    double largest = header_.bars == ResultHeader::Bars::kOfPercentages ? 100 : 0;
    for (std::size_t i = 0; i < columns_.size(); ++i)
      largest = std::max(largest, hasOwnBar(i) ? columns_[i].largest : 0);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (hasOwnBar(i)) columns_[i].largest = largest;
    }
  }

  [[nodiscard]] std::string cutText(std::size_t i, const std::string& whole) const {
    const TableColumn& column = columns_[i];
    if (const auto found = column.cutTexts.find(whole); found != column.cutTexts.end()) return found->second;
    return header_.columns[i].holdsMessages ? abridged(whole, column.width)
                                            : fitWidthKeepingEnd(whole, column.width, column.width / 2);
  }

  void tellCutTextsApart(std::size_t i) {
    TableColumn& column = columns_[i];
    if (column.cellWidth <= column.width) return;
    std::map<std::string, std::set<std::string>> byCutText;
    for (const Value& value : column.held) {
      const std::string whole = column.style->show(value);
      byCutText[cutText(i, whole)].insert(whole);
    }
    for (const auto& [cut, alike] : byCutText) {
      if (alike.size() == 1) continue;
      for (const std::string& whole : alike) {
        const std::string& other = whole == *alike.begin() ? *alike.rbegin() : *alike.begin();
        column.cutTexts[whole] = fitWidthKeepingDifference(whole, other, column.width);
      }
    }
  }

  [[nodiscard]] bool isTooWide() const {
    std::size_t used =
        (showsShares_ ? kGap + kShareWidth : 0) + (barWidth_ > 0 && !hasBarsInRow() ? kGap + barWidth_ : 0);
    for (std::size_t i = 0; i < columns_.size(); ++i) used += (i > 0 ? gap_ : 0) + columns_[i].width + ownBarWidth(i);
    return used > screenWidth_;
  }

  // What may be cut. Each kind includes those before it.
  enum class Cuts : std::uint8_t { kTitles, kTexts, kAddresses };

  static bool hasTextToCut(const TableColumn& column, Cuts cuts) {
    return std::ranges::any_of(column.held, [cuts](const Value& value) {
      return value.tag == Tag::kText && cuts >= (isAddress(value.text) ? Cuts::kAddresses : Cuts::kTexts);
    });
  }

  // Narrows the widest columns until the table fits, but not below `least`.
  void cutTexts(std::size_t least, Cuts cuts) {
    for (TableColumn& column : columns_)
      column.leastWidth = std::max(least, hasTextToCut(column, cuts) ? 0 : column.cellWidth);
    const auto spare = [](const TableColumn& column) { return column.width > column.leastWidth ? column.width : 0; };
    while (isTooWide()) {
      TableColumn& widest = *std::ranges::max_element(columns_, {}, spare);
      if (spare(widest) == 0) return;
      --widest.width;
    }
  }

  // Fits the table to the screen, dropping the least informative parts first. Numbers are never cut, and addresses
  // are cut last.
  void fitScreen(bool isAll) {
    const std::size_t longestBar = barWidth_;
    using enum CellStyle::TimeShortening;
    const auto shortenTimes = [&](CellStyle::TimeShortening shortening) {
      if (!isAll || !isTooWide()) return;
      for (TableColumn& column : columns_) column.style->shortenTimes(shortening);
      measure();
    };
    const auto shortenBars = [&](std::size_t least) {
      for (barWidth_ = longestBar; barWidth_ > least && isTooWide();) --barWidth_;
    };
    shortenTimes(kNoZone);
    shortenBars(hasBarsInRow() ? 3 : kShortestBar);
    shortenTimes(kNoYear);
    shortenTimes(kNoDate);
    const bool isPivot = header_.bars == ResultHeader::Bars::kOfEachValue;
    shortenBars(isPivot ? 1 : (header_.isComparison ? 3 : kShortestBar - (hasBarsInRow() ? 2 : 0)));
    const std::size_t least = (hasBarsInRow() ? 2 : 3) * kNarrowestText;
    const auto hasLongText = [least](const TableColumn& column) {
      return column.cellWidth > least && hasTextToCut(column, Cuts::kTexts);
    };
    cutTexts(std::ranges::any_of(columns_, hasLongText) ? kNarrowestText : least, Cuts::kTitles);
    cutTexts(least, Cuts::kTexts);
    if (isTooWide()) barWidth_ = 0;
    if (isTooWide()) showsShares_ = false;
    cutTexts(kNarrowestText, Cuts::kTitles);
    cutTexts(kNarrowestText, Cuts::kTexts);
    if (isTooWide()) gap_ = 1;
    cutTexts(kNarrowestText, Cuts::kAddresses);
  }

  [[nodiscard]] std::string cell(std::size_t i, const std::string& whole, bool mayCut) const {
    const TableColumn& column = columns_[i];
    const std::string text = screenWidth_ > 0 && mayCut ? cutText(i, whole) : whole;
    const std::string gap(i > 0 ? gap_ : 0, ' ');
    return column.style->isLeftAligned() ? concat(gap, text, padding(text, column.width))
                                         : concat(gap, padding(text, column.width), text);
  }

  static std::string withoutEndSpace(std::string line) { return line.erase(line.find_last_not_of(' ') + 1); }

  // If there are several value columns, the bars are headed by the title of the column that they show.
  [[nodiscard]] std::string titleLine() const {
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string title = printable(header_.columns[i].title);
      line += cell(i, screenWidth_ > 0 ? fitWidth(title, columns_[i].width) : title, /*mayCut=*/false);
      line.append(ownBarWidth(i), ' ');
    }
    if (showsShares_) line += concat(padding("share", kGap + kShareWidth), "share");
    const auto values = std::ranges::count(header_.columns, false, &ResultColumn::isKey);
    if (barWidth_ > 0 && values > 1 && !hasBarsInRow())
      line += std::string(kGap, ' ') + fitWidth(printable(header_.columns[header_.sortedColumn].title), barWidth_);
    return withoutEndSpace(line);
  }

  std::string rowLine(std::size_t row) {
    std::vector<std::string> cells;
    cells.reserve(columns_.size());
    for (const TableColumn& column : columns_) cells.push_back(column.style->show(column.held[row]));
    std::vector<std::string> group(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(header_.groupColumns));
    if (group == lastGroup_) std::fill_n(cells.begin(), group.size(), "");
    lastGroup_ = std::move(group);

    const auto barOf = [&](const TableColumn& column) {
      return bar(sizeOf(column.held[row]) / column.largest, barWidth_);
    };
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      line += cell(i, cells[i], /*mayCut=*/columns_[i].held[row].tag == Tag::kText);
      if (ownBarWidth(i) > 0)
        line += concat(" ", styled(barOf(columns_[i]), "36"), padding(barOf(columns_[i]), barWidth_));
    }
    const TableColumn& ranked = columns_[header_.sortedColumn];
    if (showsShares_) {
      const std::string share = shareText(sizeOf(ranked.held[row]) / header_.sortedTotal.value_or(1));
      line += padding(share, kGap + kShareWidth) + share;
    }
    if (!hasBarsInRow()) line += std::string(kGap, ' ') + styled(barOf(ranked), "36");
    return withoutEndSpace(line);
  }

  Sink& sink_;
  OutputOptions options_;
  std::size_t screenWidth_;
  ResultHeader header_;
  std::vector<TableColumn> columns_;
  Arena texts_;
  std::size_t heldBytes_ = 0;
  bool isLaidOut_ = false;
  bool showsShares_ = false;
  std::size_t barWidth_ = 0;
  std::size_t gap_ = kGap;  // The number of spaces between columns.
  std::vector<std::string> lastGroup_;
};

}  // namespace

std::unique_ptr<RowWriter> makeTableWriter(const OutputOptions& options, Sink& sink) {
  return std::make_unique<TableWriter>(sink, options);
}

}  // namespace logmill
