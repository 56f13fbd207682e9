// The kernels in plain C++. They are the reference for the vector kernels, and the fallback on CPUs that run none.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/batch.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

std::size_t splitLines(std::string_view& text, Texts& lines) {
  std::size_t count = 0;
  while (!text.empty() && count < kBatchRows) lines[count++] = takeUntil(text, '\n');
  return count;
}

// Returns the size of the first cell, or kNotFound if its quoting is irregular.
std::size_t cellSize(std::string_view line, const ColumnRequest& request) {
  const std::size_t unquoted = std::min(line.find(request.delimiter), line.size());
  if (!request.hasQuotes) return unquoted;
  if (!line.starts_with('"')) return contains(line.substr(0, unquoted), "\"") ? kNotFound : unquoted;
  std::size_t size = 0;
  while (line.substr(size).starts_with('"')) {
    size = line.find('"', size + 1);
    if (size++ == kNotFound) return kNotFound;
  }
  return size == line.size() || line[size] == request.delimiter ? size : kNotFound;
}

void splitColumns(const ColumnRequest& request, Batch& batch) {
  for (const Row row : batch.rows) {
    std::string_view rest = batch.lines[row];
    Verdict& verdict = batch.verdicts[row];
    for (std::size_t column = 0, found = 0;; ++column) {
      if (column == request.mostColumns && column > 0 && !isBlankRow(rest, request.delimiter))
        verdict = Verdict::kTooManyFields;
      const std::size_t size = cellSize(rest, request);
      if (size == kNotFound) {
        verdict = Verdict::kMalformed;
        break;
      }
      if (found < request.wanted.size() && request.wanted[found] == column)
        (*request.outputs[found++])[row] = rest.substr(0, size);
      if (size == rest.size()) {
        if (column + 1 < request.leastColumns && verdict == Verdict::kUsed) verdict = Verdict::kTooFewFields;
        break;
      }
      rest.remove_prefix(size + 1);
    }
  }
}

std::size_t findOddQuoting(std::string_view lines, char delimiter) {
  bool isInside = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at] == '\n' && isInside) return at;
    if (lines[at] != '"') continue;
    isInside = !isInside;
    if (isInside && at > 0 && lines[at - 1] != delimiter && lines[at - 1] != '\n' && lines[at - 1] != '"') return at;
  }
  return isInside ? lines.size() - 1 : kNotFound;
}

void splitWords(const Texts& texts, Rows rows, Words& words) {
  words.size = 0;
  for (; words.nextRow < rows.size(); ++words.nextRow, words.nextOffset = 0) {
    const std::string_view text = texts[rows[words.nextRow]];
    for (std::size_t& at = words.nextOffset; at < text.size(); ++at) {
      if (words.size == kBatchRows) return;
      const std::size_t start = at;
      while (at < text.size() && !isSpace(text[at])) ++at;
      if (at == start) continue;
      words.texts[words.size] = text.substr(start, at - start);
      words.owners[words.size++] = rows[words.nextRow];
    }
  }
}

void markAccess(const Batch& batch, PerRow<AccessMarks>& marks) {
  for (const Row row : batch.rows) marks[row].sizeEnd = 0;
}

std::size_t runSize(const ByteSet& set, std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, [&](char c) { return set.has(c); }) - text.begin());
}

void takeRuns(const ByteRun& run, Selection& rows, Texts& texts, Texts* taken) {
  rows.narrow([&](Row row) {
    std::string_view& text = texts[row];
    if (!consume(text, run.prefix)) return false;
    const std::size_t size = runSize(run.set, text.substr(0, run.most));
    if (taken != nullptr) (*taken)[row] = text.substr(0, size);
    text.remove_prefix(size);
    return size >= run.least;
  });
}

std::size_t findBytes(const ByteSet& set, std::string_view text, std::uint32_t* offsets) {
  std::size_t count = 0;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (set.has(text[at])) offsets[count++] = at;
  }
  return count;
}

std::size_t findLiterals(std::string_view text, std::span<const std::string> literals, std::uint64_t& lines) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto isHere = [&](const std::string& each) { return equalIgnoringCase(text.substr(at, each.size()), each); };
    if (mayHideAscii(text.substr(at)) || std::ranges::any_of(literals, isHere)) return at;
    lines += text[at] == '\n' ? 1 : 0;
  }
  return kNotFound;
}

void keepLiterals(const Texts& texts, std::span<const std::string> literals, Selection& rows,
                  PerRow<std::uint32_t>& offsets) {
  rows.narrow([&](Row row) {
    std::uint64_t lines = 0;
    const std::size_t found = findLiterals(texts[row], literals, lines);
    offsets[row] = static_cast<std::uint32_t>(found);
    return found != kNotFound;
  });
}

std::size_t copyJsonText(std::string_view text, char*& to) {
  std::size_t at = 0;
  for (; at < text.size() && text[at] != '"' && static_cast<std::uint8_t>(text[at]) >= ' '; *to++ = text[at++]) {
    if (text[at] != '\\') continue;
    if (!text.substr(at).starts_with("\\\"")) break;
    ++at;
  }
  return at;
}

}  // namespace

const Kernels& scalarKernels() {
  static constexpr Kernels kScalar{"scalar", splitLines, splitColumns, findOddQuoting, splitWords,   markAccess,
                                   takeRuns, runSize,    findBytes,    findLiterals,   keepLiterals, copyJsonText};
  return kScalar;
}

}  // namespace logmill
