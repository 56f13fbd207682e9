#include "result/record_printer.h"

#include <algorithm>
#include <utility>

#include "aggregate/sort_key.h"
#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "format/framer.h"
#include "output/escape.h"
#include "plan/expression.h"
#include "result/row_order.h"
#include "value/column.h"

namespace logmill {

class RecordPrinter::Renderer final : public Operator {
 public:
  Renderer(const RecordPrinter& printer, RecordBinder& binder, Rendered& rendered)
      : printer_(printer), filter_(*printer.plan_.find<FilterStage>(), binder), rendered_(rendered) {
    for (const auto& [field, column] : printer.project_.columns) {
      Node& node = binder.bindAsLogged(field);
      fields_.push_back(printer.writer_ && field.staticType.type == KeyType::kNumber ? &binder.asExactNumber(node)
                                                                                     : &binder.asText(node));
    }
    if (fields_.empty()) fields_.push_back(&binder.asText(binder.bind(printer.project_.line)));
    columns_.resize(fields_.size());
    cells_.resize(fields_.size());
    for (const SortColumn& column : printer.project_.orderBy) {
      Node& node = binder.bind(column.by);
      const bool isTime = column.by.kind == Expression::Kind::kRecordTime || binder.isTimeField(column.by);
      sortedBy_.push_back(isTime ? SortedBy{&binder.asTime(node), nullptr}
                                 : SortedBy{&binder.asOperand(node), &binder.asText(node)});
    }
  }

  void take(RowStates& states, Arena& /*scratch*/) override {
    filter_.apply(states);
    for (std::size_t i = 0; i < fields_.size(); ++i) columns_[i] = &valuesOrDrop(*fields_[i], states);
    for (const auto& [measure, text] : sortedBy_) valuesOrDrop(text != nullptr ? *text : *measure, states);
    states.keepUsed();
    for (const Row row : states.rows) {
      if (printer_.writer_) {
        renderValues(row);
      } else if (printer_.project_.columns.empty()) {
        printer_.renderLine(columns_[0]->texts[row], rendered_.bytes);
      } else {
        renderFields(row);
      }
      endRecord(sortKeyOf(states.rows, row));
    }
  }

  std::string contribution(RowStates& states, Arena& scratch) override {
    Rendered earlier = std::exchange(rendered_, {});
    take(states, scratch);
    return std::exchange(rendered_, std::move(earlier)).bytes;
  }

  // A record that was printed as it was logged can be amended by printing the rest of it.
  bool amend(std::string_view before, std::string_view after) override {
    if (printer_.writer_ || !after.starts_with(before)) return before == after;
    rendered_.bytes += after.substr(before.size());
    endRecord("");
    return true;
  }

 private:
  // A sort column. It sorts by number or time where the value is one, and otherwise by text.
  struct SortedBy {
    Node* measure;
    Node* text;  // Null if the value must be a time.
  };

  [[nodiscard]] std::string sortKeyOf(Rows rows, Row row) const {
    std::string sortKey;
    for (std::size_t i = 0; i < sortedBy_.size(); ++i) {
      const Column& measures = sortedBy_[i].measure->values(rows);
      const bool isText = isBad(measures.tags[row]) && sortedBy_[i].text != nullptr;
      appendOrderOf(sortKey,
                    isText ? sortedBy_[i].text->values(rows).at(row) : Value{measures.tags[row], measures.numbers[row]},
                    printer_.project_.orderBy[i].isDescending);
    }
    return sortKey;
  }

  void endRecord(std::string sortKey) {
    if (printer_.project_.top || printer_.sorter_) rendered_.ends.push_back(rendered_.bytes.size());
    if (printer_.sorter_) rendered_.sortKeys.push_back(std::move(sortKey));
  }

  // A program that reads the output would skip a blank line, so a lone empty value is printed as a dash.
  [[nodiscard]] Value valueAt(const Column& column, Row row) const {
    const Value value = column.at(row);
    return value.text.empty() && columns_.size() == 1 ? Value() : value;
  }

  void renderValues(Row row) {
    if (printer_.lines_ != nullptr) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        Value& cell = cells_[i] = valueAt(*columns_[i], row);
        if (cell.tag == Tag::kText && fields_[i]->isUnquotedJson(row, cell.text)) cell.number = kFromJsonLiteral;
      }
      return printer_.lines_->render(cells_, rendered_.bytes);
    }
    for (const Column* column : columns_) appendValue(rendered_.bytes, valueAt(*column, row));
  }

  void renderFields(Row row) {
    std::string& out = rendered_.bytes;
    for (const Column* column : columns_) {
      const std::string_view text = valueAt(*column, row).text;
      if (printer_.onTerminal_) {
        out += printable(text);
      } else {
        appendTsv(out, text);
      }
      out += '\t';
    }
    out.back() = '\n';
  }

  const RecordPrinter& printer_;
  Filter filter_;
  std::vector<Node*> fields_;
  std::vector<SortedBy> sortedBy_;
  std::vector<const Column*> columns_;
  std::vector<Value> cells_;
  Rendered& rendered_;
};

RecordPrinter::RecordPrinter(const Plan& plan, const OutputOptions& options, Sink& sink, const ResourceBudget& budget,
                             bool isFollowing)
    : plan_(plan),
      project_(*plan.find<ProjectStage>()),
      sink_(sink),
      onTerminal_(sink.isTerminal()),
      isFollowing_(isFollowing),
      rendered_(budget.threads),
      remaining_(project_.top) {
  if (!project_.orderBy.empty()) sorter_.emplace(ResourceBudget{1, budget.memory, budget.tempDir}, project_.top);
  ResultHeader header;
  for (const Key& key : project_.columns) header.columns.push_back({key.column.title});
  const bool hasFields = !header.columns.empty();
  if (!hasFields) header.columns.push_back({"_line"});
  writer_ = makeWriter(options, sink);
  if (hasFields || options.format != OutputFormat::kTsv) writer_->begin(header);
  if (options.format == OutputFormat::kTsv && !(hasFields && options.quotesTsv)) writer_.reset();
  if (writer_) lines_ = writer_->asLineWriter();
}

std::unique_ptr<Operator> RecordPrinter::bind(RecordBinder& binder, std::size_t worker) {
  return std::make_unique<Renderer>(*this, binder, rendered_[worker]);
}

void RecordPrinter::renderLine(std::string_view line, std::string& out) const {
  if (!onTerminal_) {
    out.append(line).push_back('\n');
    return;
  }
  for (const std::string_view piece : split(line, '\n')) {
    for (const std::string_view cell : split(bareLine(piece), '\t')) out.append(printable(cell)).push_back('\t');
    out.back() = '\n';
  }
}

OrderedAction RecordPrinter::observe(const ChunkReport& report) {
  Rendered& rendered = rendered_[report.worker];
  const std::size_t size = rendered.bytes.size();
  const auto chunk = std::make_shared<Finished>(Finished{std::exchange(rendered, {}),
                                                         report.isIntact ? report.task.chunk.fileFormat : nullptr,
                                                         report.task.isResumed, report.task.chunk.isPause});
  if (!report.task.chunk.permit) rendered.bytes.reserve(size + size / 8);
  return {chunk->rendered.bytes.capacity() + chunk->rendered.sortKeys.size() * 2 * sizeof(std::string),
          [this, chunk](std::uint64_t) { deliver(*chunk); }};
}

// A resumed file's header was printed by an earlier run, and is not printed again.
void RecordPrinter::deliver(const Finished& chunk) {
  const auto& [rendered, fileFormat, isResumed, isPause] = chunk;
  if (fileFormat) {
    if (isResumed) header_ = fileFormat->header;
    std::string_view bytes = rendered.bytes;
    if (sorter_) {
      hold(rendered, fileFormat->header);
    } else if (remaining_) {
      const std::size_t count = std::min<std::uint64_t>(*remaining_, rendered.ends.size());
      bytes = bytes.substr(0, count == 0 ? 0 : rendered.ends[count - 1]);
      *remaining_ -= count;
    }
    if (!sorter_) write(fileFormat->header, bytes);
  }
  // The reader of a pipe should not have to wait for a buffer to fill.
  if (writer_ && (isFollowing_ || isPause)) writer_->flush();
  if (!sink_.replacesFile()) sink_.flush();
}

// Adds the records to the sorter. Each sort key ends with a serial number, so records that tie keep their input order.
void RecordPrinter::hold(const Rendered& rendered, const std::string& header) {
  if (headers_.empty() || headers_.back() != header) headers_.push_back(header);
  std::string sortKey;
  std::string payload;
  for (std::size_t record = 0, start = 0; record < rendered.ends.size(); start = rendered.ends[record++]) {
    appendSortable(sortKey = rendered.sortKeys[record], Int128{heldRecords_++});
    if (sorter_->excludes(0, sortKey)) continue;
    payload.clear();
    appendVarint(payload, headers_.size() - 1);
    sorter_->add(0, sortKey, payload.append(rendered.bytes, start, rendered.ends[record] - start));
  }
}

void RecordPrinter::write(std::string_view header, std::string_view rendered) {
  if (header != header_) {
    header_ = header;
    if (!writer_ && project_.columns.empty() && !header_.empty()) renderLine(header_, sink_.buffer());
  }
  if (!writer_) return sink_.write(rendered);
  if (lines_ != nullptr) return lines_->writeRendered(rendered);
  std::vector<Value> cells(std::max<std::size_t>(project_.columns.size(), 1));
  for (ByteReader reader(rendered); !reader.done();) {
    for (Value& cell : cells) cell = readValue(reader);
    writer_->row(cells);
  }
}

void RecordPrinter::end() {
  if (sorter_) {
    std::uint64_t records = 0;
    sorter_->drain([&](std::string_view /*sortKey*/, std::string_view payload) {
      if (records == remaining_) return false;
      ByteReader reader(payload);
      const std::string& header = headers_[reader.varint()];
      write(header, reader.rest());
      ++records;
      return true;
    });
    if (records == 0 && !headers_.empty()) write(headers_.front(), "");
  }
  if (writer_) writer_->end(0);
}

}  // namespace logmill
