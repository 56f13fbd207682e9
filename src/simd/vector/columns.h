// The kernels for tables.

std::size_t findOddQuoting(std::string_view lines, char delimiter) {
  QuoteWalk walk;
  for (std::size_t at = 0; at < lines.size(); at += kBlock) {
    const char* const block = lines.data() + at;
    __builtin_prefetch(block + kPrefetchDistance);
    const Mask newlines = lowBits(maskOf(block, Equal{'\n'}), lines.size() - at);
    const Mask inside =
        walk.step(lowBits(maskOf(block, Equal{'"'}), lines.size() - at), newlines | maskOf(block, Equal{delimiter}));
    if (const Mask odd = walk.strayOpening | (newlines & inside); odd != 0) return at + firstBit(odd);
  }
  return walk.isInside() ? lines.size() - 1 : kNotFound;
}

// `Finder` is Delimiters or DelimiterIndex.
template <typename Finder>
HWY_INLINE void splitRows(const ColumnRequest& request, Rows rows, Finder& delimiters, ReadAhead& ahead, Batch& batch) {
  const std::span<const std::uint32_t> wanted = request.wanted;
  Texts* const* const outputs = request.outputs.data();
  const char delimiter = request.delimiter;
  const std::uint32_t least = request.leastColumns;
  const std::uint32_t most = request.mostColumns;
  const bool lastWantedProvesWidth = least == (wanted.empty() ? 1 : wanted.back() + 1);
  for (const Row row : rows) {
    ahead.step();
    const std::string_view line = batch.lines[row];
    assert(line.size() < kMaxColumns);
    delimiters.start(line, delimiter);
    std::size_t start = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      start = wanted[i] == 0 ? 0 : delimiters.find(wanted[i] - 1) + 1;
      const std::size_t end = delimiters.find(wanted[i]);
      (*outputs[i])[row] = {line.data() + std::min(start, end), end - std::min(start, end)};
    }
    if (lastWantedProvesWidth ? start > line.size() : !delimiters.has(least - 2))
      batch.verdicts[row] = Verdict::kTooFewFields;
    if (most > 0) {
      if (most < least) delimiters.start(line, delimiter);
      if (!isBlankRow(line.substr(delimiters.find(most - 1)), delimiter)) batch.verdicts[row] = Verdict::kTooManyFields;
    }
    if (!delimiters.hasPlainQuotes()) batch.verdicts[row] = Verdict::kMalformed;
  }
}

template <bool kHasQuotes>
HWY_NOINLINE void splitEachLine(const ColumnRequest& request, std::uint32_t needed, Batch& batch) {
  std::vector<std::uint16_t> room(Delimiters<kHasQuotes>::roomFor(needed));
  Delimiters<kHasQuotes> delimiters(room, needed);
  ReadAhead ahead(batch);
  splitRows(request, batch.rows, delimiters, ahead, batch);
}

HWY_NOINLINE void splitByIndex(const ColumnRequest& request, Batch& batch) {
  DelimiterIndex::Blocks blocks;
  ReadAhead ahead(batch);
  for (Rows rest = batch.rows; !rest.empty();) {
    const Rows rows = DelimiterIndex::takeNeighbours(rest, batch.lines);
    DelimiterIndex index(between(batch.lines[rows.front()].data(), endOf(batch.lines[rows.back()])), request.delimiter,
                         blocks);
    splitRows(request, rows, index, ahead, batch);
  }
}

// The index covers whole lines, so it is the faster only if most of a long line has to be read anyway. The first row
// stands for the batch.
bool isWorthIndexing(const ColumnRequest& request, std::uint32_t needed, const Batch& batch) {
  if (batch.rows.empty()) return false;
  const std::string_view line = batch.lines[*batch.rows.begin()];
  DelimiterMasks<false> masks(line, request.delimiter);
  std::size_t read = 0;
  for (std::uint32_t found = 0; found < needed && !masks.isAtEnd(); read += kBlock) found += bitCount(masks.next());
  return read > 2 * kBlock && 2 * read > line.size();
}

void splitColumns(const ColumnRequest& request, Batch& batch) {
  const auto needed = std::min<std::uint32_t>(std::max(request.leastColumns, request.mostColumns), kMaxColumns);
  if (request.hasQuotes) return splitEachLine<true>(request, needed, batch);
  isWorthIndexing(request, needed, batch) ? splitByIndex(request, batch) : splitEachLine<false>(request, needed, batch);
}
