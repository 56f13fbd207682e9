#include "result/records/projection.h"

#include "base/text/printable.h"
#include "base/text/text.h"
#include "output/escape.h"
#include "result/row_order.h"

namespace logmill {

RecordFormatter::RecordFormatter(const RecordLayout& layout, RecordBinder& binder)
    : layout_(layout),
      binder_(&binder),
      checked_(bindValues(binder)),
      printed_(checked_),
      columns_(checked_.size()),
      cells_(checked_.size()) {
  hasValues_.fill(true);
  if (layout.project.redacts) {
    redactor_.emplace(binder);
    redacted_ = std::make_unique<SecondParser>(binder);
    printed_ = bindValues(redacted_->binder);
  }
  if (layout.isOnTerminal && layout.mode == RecordLayout::Mode::kWhole)
    view_.emplace(redacted_ ? redacted_->binder : binder, layout.options, layout.highlighted);
  if (redacted_) redacted_->binder.start();
}

RecordFormatter::RecordFormatter(const RecordLayout& layout, Binder& binder)
    : layout_(layout),
      isAlreadyPrinted_(layout.project.printed.has_value()),
      checked_(layout.project.printed ? std::vector{&binder.bind(*layout.project.printed)} : bindValues(binder)),
      printed_(checked_),
      columns_(checked_.size()),
      cells_(checked_.size()) {
  hasValues_.fill(true);
}

std::vector<Node*> RecordFormatter::bindValues(Binder& binder) const {
  std::vector<Node*> nodes;
  for (const Expression& value : layout_.values) {
    Node& node = binder.bindAsLogged(value);
    const bool isNumber = layout_.mode > RecordLayout::Mode::kTsv && value.staticType.type == KeyType::kNumber;
    nodes.push_back(isNumber ? &binder.asExactNumber(node) : &binder.asText(node));
  }
  return nodes;
}

void RecordFormatter::check(RowStates& states) {
  for (Node* node : checked_) valuesOrDrop(*node, states);
}

void RecordFormatter::prepare(Rows rows) {
  if (rows.empty()) return;
  rows_ = rows;
  if (redacted_) parseRedacted(rows);
  for (std::size_t i = 0; i < printed_.size(); ++i) columns_[i] = &printed_[i]->values(rows_);
}

void RecordFormatter::parseRedacted(Rows rows) {
  Batch& batch = redacted_->batch;
  batch.scratch.clear();
  batch.origin = binder_->origin();
  batch.reset(batch.size = rows.back() + 1);
  batch.verdicts.fill(Verdict::kSkipped);
  batch.lines.fill(kEmpty);
  batch.headersAbove.fill(kEmpty);
  for (const Row row : rows) {
    batch.lines[row] = batch.scratch.copy(redactor_->redact(rows, row));
    batch.verdicts[row] = Verdict::kUsed;
  }
  batch.keepUsed();
  redacted_->binder.parse(RecordBinder::Sharing::kAllRecords);
  rows_ = redacted_->binder.records();
  hasValues_.fill(false);
  for (const Row row : rows_) hasValues_[row] = true;
}

// A program that reads the output would skip a blank line, so a lone empty value is printed as a dash.
Value RecordFormatter::valueAt(std::size_t index, Row row) const {
  if (!hasValues_[row]) return {};
  const Value value = columns_[index]->at(row);
  return isBad(value.tag) || (value.text.empty() && columns_.size() == 1) ? Value() : value;
}

void RecordFormatter::append(Row row, std::string& out) {
  using enum RecordLayout::Mode;
  if (isAlreadyPrinted_) {
    out += columns_[0]->texts[row];
    return;
  }
  if (layout_.mode == kWhole) return appendWhole(row, out);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    Value& cell = cells_[i] = valueAt(i, row);
    if (layout_.mode == kLineWriter) {
      if (cell.tag == Tag::kText && printed_[i]->isUnquotedJson(row, cell.text)) cell.number = kFromJsonLiteral;
    } else if (layout_.mode == kEncoded) {
      appendValue(out, cell);
    } else {
      if (layout_.isOnTerminal) {
        out += printable(cell.text);
      } else {
        appendTsv(out, cell.text);
      }
      out += i + 1 < cells_.size() ? '\t' : '\n';
    }
  }
  if (layout_.mode == kLineWriter) layout_.lines->render(cells_, out);
}

void RecordFormatter::appendWhole(Row row, std::string& out) {
  const std::string_view line = hasValues_[row] ? columns_[0]->texts[row] : redacted_->batch.lines[row];
  const std::string_view file = layout_.project.namesFiles ? binder_->origin().name : "";
  if (view_) {
    view_->append(line, file.substr(std::min(layout_.commonFolderSize, file.size())), hasValues_[row] ? rows_ : Rows(),
                  row, out);
  } else if (file.empty()) {
    out.append(line).push_back('\n');
  } else {
    for (const std::string_view each : split(line, '\n')) out.append(file).append(":").append(each).push_back('\n');
  }
}

Node& bindSortColumn(const Expression& column, Binder& binder) {
  Node& node = binder.bind(column);
  return node.traits().type == Type::kTime || binder.isTimeField(column) ? binder.asTime(node)
                                                                         : binder.asSortable(node);
}

void BoundProjection::select(RowStates& states) {
  filter_.apply(states);
  formatter_.check(states);
  for (Node* node : sortedBy_) valuesOrDrop(*node, states);
  states.keepUsed();
}

std::string BoundProjection::sortKeyOf(Rows rows, Row row) const {
  std::string sortKey;
  for (std::size_t i = 0; i < sortedBy_.size(); ++i) {
    const Column& values = sortedBy_[i]->values(rows);
    const Tag tag = values.tags[row];
    if (project_.isTimeline() && tag != Tag::kTime) break;
    appendOrderOf(sortKey, tag == Tag::kText ? values.at(row) : Value{tag, values.numbers[row]},
                  project_.orderBy[i].isDescending);
  }
  return sortKey;
}

}  // namespace logmill
