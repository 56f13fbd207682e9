// The kernels that look for bytes and literals.

HWY_INLINE std::size_t sizeOfRun(const ByteSet& set, std::string_view text) {
  std::size_t size = 0;
  Mask stops = maskOf(text.data(), OutsideOf{set});
  while (stops == 0 && size + kBlock < text.size()) {
    size += kBlock;
    stops = maskOf(text.data() + size, OutsideOf{set});
  }
  return std::min(size + firstBit(stops), text.size());
}

std::size_t runSize(const ByteSet& set, std::string_view text) { return sizeOfRun(set, text); }

void takeRuns(const ByteRun& wanted, Selection& rows, Texts& texts, Texts* taken) {
  const ByteRun run = wanted;  // No store can alias this copy, so it stays in registers.
  std::array<char, ByteRun::kLongestPrefix> prefix{};
  run.prefix.copy(prefix.data(), prefix.size());
  Row* const first = rows.data();
  Row* kept = first;
  for (const Row row : Rows(rows)) {
    if (run.upcoming != nullptr) __builtin_prefetch(run.upcoming + row * kBlock, 0, 2);
    const std::string_view text = texts[row];
    if (text.size() < run.prefix.size() || lowBits(differences(text.data(), prefix.data()), run.prefix.size()) != 0)
      continue;
    const char* const start = text.data() + run.prefix.size();
    const std::size_t most = std::min(run.most, text.size() - run.prefix.size());
    const std::size_t size = sizeOfRun(run.set, {start, most});
    if (taken != nullptr) (*taken)[row] = {start, size};
    texts[row] = between(start + size, endOf(text));
    *kept = row;
    kept += size >= run.least ? 1 : 0;
  }
  rows.truncate(static_cast<std::size_t>(kept - first));
}

std::size_t findBytes(const ByteSet& wanted, std::string_view text, std::uint32_t* offsets) {
  constexpr std::uint32_t kOffsetsInSet = 12;
  const ByteSet set = wanted;
  std::uint32_t* next = offsets;
  for (std::uint32_t at = 0; at < text.size(); at += kBlock) {
    Mask found = lowBits(~maskOf(text.data() + at, OutsideOf{set}), text.size() - at);
    std::uint32_t* const end = next + bitCount(found);
    // Offsets are written in sets of fixed size, even past the last one, since a branch on each could not be predicted.
    do {
      for (std::uint32_t i = 0; i < kOffsetsInSet; ++i, found &= found - 1) *next++ = at + firstBit(found);
    } while (next < end);
    next = end;
  }
  return static_cast<std::size_t>(next - offsets);
}

// The whole literal is compared only where its first, middle and last bytes match.
std::size_t findLiteral(std::string_view text, std::string_view literal) {
  const std::size_t middle = literal.size() / 2;
  const std::size_t last = literal.size() - 1;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const char* const block = text.data() + at;
    Mask candidates = lowBits(maskOf(block, InRange{'\x80', '\xff'}), text.size() - at);
    if (at + last < text.size()) {
      candidates |=
          lowBits(maskOf(block, EqualInAnyCase{literal[0]}) & maskOf(block + middle, EqualInAnyCase{literal[middle]}) &
                      maskOf(block + last, EqualInAnyCase{literal[last]}),
                  text.size() - at - last);
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const char* const candidate = block + firstBit(candidates);
      if (!isAscii(*candidate) || equalIgnoringCase({candidate, literal.size()}, literal))
        return at + firstBit(candidates);
    }
  }
  return kNotFound;
}
