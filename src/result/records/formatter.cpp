#include "result/records/formatter.h"

#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "output/escape.h"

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
    ofRedacted_ = std::make_unique<SecondParser>(binder);
    printed_ = bindValues(ofRedacted_->binder);
  }
  if (layout.isOnTerminal && layout.shape == RecordLayout::Shape::kWhole)
    view_.emplace(ofRedacted_ ? ofRedacted_->binder : binder, layout.options, layout.highlighted);
  if (ofRedacted_) ofRedacted_->binder.start();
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
    const bool isNumber = layout_.shape > RecordLayout::Shape::kTsv && value.staticType.type == KeyType::kNumber;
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
  if (ofRedacted_) parseRedacted(rows);
  for (std::size_t i = 0; i < printed_.size(); ++i) columns_[i] = &printed_[i]->values(rows_);
}

void RecordFormatter::parseRedacted(Rows rows) {
  Batch& batch = ofRedacted_->batch;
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
  ofRedacted_->binder.parse(RecordBinder::Sharing::kAllRecords);
  rows_ = ofRedacted_->binder.records();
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
  using enum RecordLayout::Shape;
  if (isAlreadyPrinted_) return void(out += columns_[0]->texts[row]);
  if (layout_.shape == kWhole) return appendWhole(row, out);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    Value& cell = cells_[i] = valueAt(i, row);
    if (layout_.shape == kByLines) {
      if (cell.tag == Tag::kText && printed_[i]->isUnquotedJson(row, cell.text)) cell.number = kFromJsonLiteral;
    } else if (layout_.shape == kEncoded) {
      appendValue(out, cell);
    } else {
      layout_.isOnTerminal ? void(out += printable(cell.text)) : appendTsv(out, cell.text);
      out += i + 1 < cells_.size() ? '\t' : '\n';
    }
  }
  if (layout_.shape == kByLines) layout_.lines->render(cells_, out);
}

void RecordFormatter::appendWhole(Row row, std::string& out) {
  const std::string_view line = hasValues_[row] ? columns_[0]->texts[row] : ofRedacted_->batch.lines[row];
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

}  // namespace logmill
