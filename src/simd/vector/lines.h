// The kernels that cut text into lines and words.

std::size_t splitLines(std::string_view& text, Texts& lines) {
  const char* const data = text.data();
  const std::size_t size = text.size();
  std::array<const char*, kBatchRows + kBlock> ends;
  std::size_t count = 0;
  for (std::size_t at = 0; at < size && count < kBatchRows; at += kBlock) {
    __builtin_prefetch(data + at + kPrefetchDistance);
    Mask newlines = lowBits(maskOf(data + at, Equal{'\n'}), size - at);
    const std::uint32_t found = bitCount(newlines);
    // Two ends are written whether or not they exist, since a branch on that could not be predicted.
    std::uint32_t written = 0;
    do {
      ends[count + written++] = data + at + firstBit(newlines);
      newlines &= newlines - 1;
      ends[count + written++] = data + at + firstBit(newlines);
      newlines &= newlines - 1;
    } while (written < found);
    count += found;
  }
  if (count < kBatchRows && size > 0 && (count == 0 || ends[count - 1] != data + size - 1)) ends[count++] = data + size;
  count = std::min(count, kBatchRows);
  const char* start = data;
  for (std::size_t row = 0; row < count; ++row) {
    lines[row] = between(start, ends[row]);
    start = ends[row] + 1;
  }
  text.remove_prefix(std::min(size, between(data, start).size()));
  return count;
}

HWY_INLINE Mask spacesAt(const char* text) { return maskOf(text, Equal{' '}) | maskOf(text, InRange{'\t', '\r'}); }

void splitWords(const Texts& texts, Rows rows, Words& words) {
  constexpr std::size_t kWordsInSet = 12;
  std::size_t count = 0;
  std::size_t index = words.nextRow;
  std::size_t at = words.nextOffset;
  while (index < rows.size() && count + kHalfBlock + kWordsInSet <= kBatchRows) {
    const Row row = rows[index];
    const char* const block = texts[row].data() + at;
    const std::size_t left = texts[row].size() - at;
    const Mask letters = lowBits(~spacesAt(block), left);
    Mask starts = letters & ~(letters << 1);
    Mask ends = ~letters & (letters << 1);
    const std::size_t whole = bitCount(ends);
    // A word that runs past this block starts the next block, unless it fills this one.
    std::size_t done = letters >> (kBlock - 1) != 0 ? static_cast<std::size_t>(std::bit_width(starts)) - 1 : kBlock;
    // Words are written in sets of fixed size, even past the last word, since a branch on each could not be predicted.
    for (std::size_t set = 0; set < whole; set += kWordsInSet) {
      std::fill_n(&words.owners[count + set], kWordsInSet, row);
      for (std::size_t word = 0; word < kWordsInSet; ++word) {
        words.texts[count + set + word] = {block + firstBit(starts), firstBit(ends) - firstBit(starts)};
        starts &= starts - 1;
        ends &= ends - 1;
      }
    }
    count += whole;
    if (done == 0) {
      while (done < left && !isSpace(block[done])) ++done;
      words.texts[count] = {block, done};
      words.owners[count++] = row;
    }
    at = done < left ? at + done : 0;
    index += done < left ? 0 : 1;
  }
  words.size = count;
  words.nextRow = index;
  words.nextOffset = at;
}
