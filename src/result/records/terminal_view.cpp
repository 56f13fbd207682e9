#include "result/records/terminal_view.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/framer.h"
#include "plan/expression.h"
#include "value/column.h"
#include "value/level.h"
#include "value/number.h"

namespace logmill {
namespace {

std::string_view textAt(Node* node, Rows rows, Row row) {
  const Column* const values = node != nullptr && !rows.empty() ? &node->values(rows) : nullptr;
  return values != nullptr && values->tags[row] == Tag::kText ? values->texts[row] : kEmpty;
}

// Removes the field that a value was read from. A value with escapes was decoded twice, and so is found by its text.
void removeSourceOf(std::string_view value, std::string_view line, FieldList& fields) {
  const auto source = std::ranges::find_if(fields.items, [&](const FieldList::Item& item) {
    return item.value == value && (item.value.data() == value.data() || !isPartOf(item.value, line));
  });
  if (!value.empty() && source != fields.items.end()) fields.items.erase(source);
}

}  // namespace

void appendKeepingTabs(std::string& out, std::string_view text) {
  for (const std::string_view cell : split(text, '\t')) out.append(printable(cell)).push_back('\t');
  out.pop_back();
}

TerminalView::TerminalView(RecordBinder& binder, const OutputOptions& options,
                           const std::vector<std::string>& highlighted)
    : hasColour_(options.colour), zone_(binder.options().outputZone) {
  for (const std::string& pattern : highlighted) highlighted_.emplace_back(pattern);
  const Schema& schema = binder.schema();
  if (!options.showsMessages || schema.isWeb() || schema.fileFormat().isTable()) return;
  const auto bind = [&binder](const std::string& name) {
    return &binder.asText(
        binder.bind(binder.options().definitions.find(name).value_or(Expression::ofOptionalField(name))));
  };
  level_ = bind("level");
  if (!isAmong(schema.fileFormat().format, {"jsonl", "logfmt"})) return;
  message_ = bind("message");
  time_ = &binder.bind(Expression::ofTimeIfAny());
  if (binder.knowsTimeField()) loggedTime_ = &binder.asText(binder.bindLoggedTime());
}

void TerminalView::append(std::string_view line, std::string_view file, Rows rows, Row row, std::string& out) {
  text_.clear();
  styles_.clear();
  if (message_ == nullptr || !addAsMessage(line, rows, row)) {
    add(line);
    const std::string_view level = textAt(level_, rows, row);
    if (isPartOf(level, line)) paint(between(line.data(), level.data()).size(), level.size(), styleOfLevel(level));
  }
  if (hasColour_) paintMatches();
  write(file, out);
}

// Returns false, and adds nothing, for a record that is not structured or has neither a level nor a message.
bool TerminalView::addAsMessage(std::string_view line, Rows rows, Row row) {
  scratch_.clear();
  std::string_view linesBelow = line;
  const std::string_view first = takeUntil(linesBelow, '\n');
  const std::string_view level = textAt(level_, rows, row);
  std::string_view message = textAt(message_, rows, row);
  FieldList fields;
  const bool isStructured = isJsonLine(first)
                                ? !json_.readInFull(first, fields, scratch_)
                                : LogfmtSyntax::mayBeRecord(first) && !logfmt_.read(first, fields, scratch_);
  // An envelope gives its whole content as the message of a record that has none.
  if (message == line) message = kEmpty;
  if (!isStructured || (level.empty() && message.empty())) return false;

  const std::string_view time = textAt(loggedTime_, rows, row);
  for (const std::string_view value : {time, level, message}) removeSourceOf(value, first, fields);
  const Column& times = time_->values(rows);
  const bool isEpoch = times.tags[row] == Tag::kTime && parseNumber(time);
  if (!time.empty())
    add(concat(isEpoch ? zone_.format(instantOf(times.numbers[row])) : std::string(time), " "), Style::kFaint);
  if (!level.empty()) {
    const std::optional<Level> known = levelOf(level);
    std::string name(known ? nameOf(*known) : level);
    if (known) absl::AsciiStrToUpper(&name);
    name.resize(std::max(name.size(), nameOf(Level::kError).size()), ' ');
    add(name + " ", styleOfLevel(level));
  }
  add(takeUntil(message, '\n'));
  addPairs(fields, message);
  if (!linesBelow.empty()) add(concat("\n", linesBelow));
  return true;
}

// A value of several lines, such as a stack trace, goes under the first line.
void TerminalView::addPairs(const FieldList& fields, std::string_view restOfMessage) {
  const auto addIndented = [this](std::string_view lines) {
    while (!lines.empty()) add(concat("\n    ", takeUntil(lines, '\n')));
  };
  for (const auto& [name, value] : fields.items) {
    if (contains(value, "\n")) continue;
    add(concat(text_.empty() || text_.ends_with(' ') ? "" : " ", name, "="), Style::kFaint);
    add(contains(value, " ") ? concat('"', value, '"') : std::string(value));
  }
  addIndented(restOfMessage);
  for (const auto& [name, value] : fields.items) {
    if (!contains(value, "\n")) continue;
    add(concat("\n  ", name, "="), Style::kFaint);
    addIndented(value);
  }
}

void TerminalView::add(std::string_view text, Style style) {
  text_ += text;
  styles_.resize(text_.size(), hasColour_ ? style : Style::kPlain);
}

void TerminalView::paint(std::size_t start, std::size_t size, Style style) {
  if (hasColour_) std::ranges::fill(std::span(styles_).subspan(start, size), style);
}

void TerminalView::paintMatches() {
  for (Regex& regex : highlighted_) {
    std::array<std::string_view, 1> match;
    for (std::string_view rest = text_; regex.search(rest, match) && !match[0].empty();
         rest = between(endOf(match[0]), endOf(rest)))
      paint(between(text_.data(), match[0].data()).size(), match[0].size(), Style::kMatch);
  }
}

void TerminalView::write(std::string_view file, std::string& out) const {
  constexpr std::array kCodes = {"", "2", "32", "33", "1;31", "7"};
  const std::string name = printable(file);
  const std::string label = file.empty() ? "" : (hasColour_ ? concat("\x1b[35m", name, ":\x1b[0m") : name + ":");
  for (const std::string_view whole : split(text_, '\n')) {
    out += label;
    for (std::string_view rest = bareLine(whole); !rest.empty();) {
      const std::span<const Style> styles =
          std::span(styles_).subspan(between(text_.data(), rest.data()).size(), rest.size());
      const Style style = styles[0];
      const auto size = static_cast<std::size_t>(
          std::ranges::find_if(styles, [style](Style other) { return other != style; }) - styles.begin());
      if (style != Style::kPlain) out += concat("\x1b[", kCodes.at(static_cast<std::size_t>(style)), "m");
      appendKeepingTabs(out, rest.substr(0, size));
      if (style != Style::kPlain) out += "\x1b[0m";
      rest.remove_prefix(size);
    }
    out += '\n';
  }
}

TerminalView::Style TerminalView::styleOfLevel(std::string_view level) {
  const std::optional<Level> known = levelOf(level);
  if (!known || *known < Level::kInfo) return known ? Style::kFaint : Style::kPlain;
  return *known < Level::kWarn ? Style::kGreen : (*known == Level::kWarn ? Style::kYellow : Style::kRed);
}

}  // namespace logmill
