#include "engine/clean_output.h"

#include "base/text.h"
#include "engine/cells.h"
#include "output/escape.h"

namespace logmill {

CleanOutput::CleanOutput(const Query& query, const OutputOptions& options, Sink& sink)
    : query_(query), sink_(sink), onTerminal_(sink.isTerminal()), remaining_(query.ranking.top) {
  ResultHeader header;
  for (const KeyColumn& key : query.shape.keys) header.columns.push_back({key.title});
  const bool hasFields = !header.columns.empty();
  if (!hasFields) header.columns.push_back({"_line"});
  writer_ = makeWriter(options, sink);
  if (hasFields || options.format != OutputFormat::kTsv) writer_->begin(header);
  if (options.format == OutputFormat::kTsv) writer_.reset();
}

void CleanOutput::render(const Batch& batch, Rows rows, std::span<const Column* const> fields,
                         Rendered& rendered) const {
  std::string& out = rendered.bytes;
  for (const Row row : rows) {
    if (!writer_) {
      fields.empty() ? renderLine(batch.lines[row], out) : renderFields(fields, row, out);
    } else if (fields.empty()) {
      appendString(out, batch.lines[row]);
    } else {
      for (const Column* field : fields) appendString(out, (*field)[row]);
    }
    if (query_.ranking.top) rendered.ends.push_back(out.size());
  }
}

void CleanOutput::renderFields(std::span<const Column* const> fields, Row row, std::string& out) const {
  for (const Column* const& field : fields) {
    const std::string_view value = (*field)[row];
    if (value.empty() && fields.size() == 1) {
      out += '-';  // a blank line would be skipped by the next reader
    } else if (onTerminal_) {
      out += printable(value);
    } else {
      appendTsv(out, value);
    }
    out += &field == &fields.back() ? '\n' : '\t';
  }
}

void CleanOutput::renderLine(std::string_view line, std::string& out) const {
  if (!onTerminal_) {
    out.append(line).push_back('\n');
    return;
  }
  for (const std::string_view cell : split(line, '\t')) out.append(printable(cell)).push_back('\t');
  out.back() = '\n';
}

void CleanOutput::deliver(const Layout* layout, bool isResumed, const Rendered& rendered) {
  if (layout != nullptr && layout->header != header_) {
    header_ = layout->header;
    if (!writer_ && query_.keys.empty() && !isResumed && !header_.empty()) renderLine(header_, sink_.buffer());
  }
  std::string_view bytes = rendered.bytes;
  if (remaining_) {
    const std::size_t count = std::min<std::uint64_t>(*remaining_, rendered.ends.size());
    bytes = bytes.substr(0, count == 0 ? 0 : rendered.ends[count - 1]);
    *remaining_ -= count;
  }
  writer_ ? writeCells(ByteReader(bytes)) : sink_.write(bytes);
  // Whoever reads a pipe should not wait for a buffer to fill.
  if (!sink_.replacesFile()) sink_.flush();
}

void CleanOutput::writeCells(ByteReader rendered) {
  std::vector<Cell> cells(std::max<std::size_t>(query_.keys.size(), 1));
  std::string unused;
  while (!rendered.done()) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string_view value = rendered.string();
      const ValueType type = query_.keys.empty() ? ValueType::kText : query_.keys[i].type;
      cells[i] = isMissing(value) ? Cell{Cell::Kind::kAbsent, value.empty() && cells.size() == 1 ? "-" : value}
                                  : keyCell(value, type, query_.shape.zone, unused);
    }
    writer_->row(cells);
  }
}

void CleanOutput::end() {
  if (writer_) writer_->end(0);
}

}  // namespace logmill
