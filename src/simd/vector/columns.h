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

template <bool kHasQuotes>
HWY_INLINE void splitColumnsWith(const ColumnRequest& request, Batch& batch) {
  const std::span<const std::uint32_t> wanted = request.wanted;
  Texts* const* const outputs = request.outputs.data();
  const char delimiter = request.delimiter;
  const std::uint32_t least = request.leastColumns;
  const std::uint32_t most = request.mostColumns;
  const std::uint32_t needed = std::min<std::uint32_t>(std::max(least, most), kMaxColumns);
  std::vector<std::uint16_t> room(Delimiters<kHasQuotes>::roomFor(needed));
  Delimiters<kHasQuotes> delimiters(room, needed);
  const bool lastWantedProvesWidth = least == (wanted.empty() ? 1 : wanted.back() + 1);
  ReadAhead ahead(batch);
  for (const Row row : batch.rows) {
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
    if (!lastWantedProvesWidth) start = delimiters.find(least - 2) + 1;
    if (start > line.size()) batch.verdicts[row] = Verdict::kTooFewFields;
    if (most > 0) {
      if (most < least) delimiters.start(line, delimiter);
      if (!isBlankRow(line.substr(delimiters.find(most - 1)), delimiter)) batch.verdicts[row] = Verdict::kTooManyFields;
    }
    if (kHasQuotes && !delimiters.hasPlainQuotes()) batch.verdicts[row] = Verdict::kMalformed;
  }
}

void splitColumns(const ColumnRequest& request, Batch& batch) {
  request.hasQuotes ? splitColumnsWith<true>(request, batch) : splitColumnsWith<false>(request, batch);
}
