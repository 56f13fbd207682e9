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

// Matches the first byte of all that `mayHideAscii` accepts, and every other byte that is not ASCII.
struct Unusual {
  template <typename Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> bytes) const {
    return hn::Or(hn::Or(Equal{'\\'}(tag, bytes), Equal{'\x1b'}(tag, bytes)), hn::TestBit(bytes, hn::Set(tag, 0x80)));
  }
};

// Matches where the literal's first, middle and last bytes are in their places. It reads that far past the block.
HWY_INLINE Mask likelyStartsOf(const std::string& literal, const char* block) {
  constexpr hn::CappedTag<std::uint8_t, kBlock> kTag;
  const auto has = [&](const char* text, std::size_t place)
                       HWY_ATTR { return EqualInAnyCase{literal[place]}(kTag, bytesAt(kTag, text + place)); };
  Mask mask = 0;
  for (std::size_t at = 0; at < kBlock; at += hn::Lanes(kTag)) {
    const char* const text = block + at;
    mask |= bitsOf(kTag, hn::And(hn::And(has(text, 0), has(text, literal.size() / 2)), has(text, literal.size() - 1)))
            << at;
  }
  return mask;
}

HWY_INLINE Mask hidingPlacesIn(const char* block) {
  constexpr ByteSet kAfterBackslash("ux/'=");
  const Mask escapes = maskOf(block, Equal{'\\'}) & ~maskOf(block + 1, OutsideOf{kAfterBackslash});
  return escapes | maskOf(block, Equal{'\x1b'}) | maskOf(block, InRange{'\xc2', '\xc5'}) | maskOf(block, Equal{'\xe2'});
}

template <std::size_t kCount>
HWY_INLINE std::size_t findAnyOf(std::string_view text, std::span<const std::string, kCount> literals,
                                 std::uint64_t& lines) {
  std::uint64_t passed = 0;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const char* const block = text.data() + at;
    __builtin_prefetch(block + kPrefetchDistance);
    const Mask newlines = lowBits(maskOf(block, Equal{'\n'}), text.size() - at);
    Mask likely = maskOf(block, Unusual{}) != 0 ? hidingPlacesIn(block) : 0;
    for (const std::string& literal : literals) {
      if (at + literal.size() <= text.size()) likely |= likelyStartsOf(literal, block);
    }
    for (likely = lowBits(likely, text.size() - at); likely != 0; likely &= likely - 1) {
      const std::string_view rest = text.substr(at + firstBit(likely));
      const auto isHere = [rest](const std::string& each) {
        return equalIgnoringCase(rest.substr(0, each.size()), each);
      };
      if (!mayHideAscii(rest) && std::ranges::none_of(literals, isHere)) continue;
      lines += passed + bitCount(lowBits(newlines, firstBit(likely)));
      return at + firstBit(likely);
    }
    passed += bitCount(newlines);
  }
  lines += passed;
  return kNotFound;
}

// A single literal is the usual case, and its bytes then stay in registers.
std::size_t findLiterals(std::string_view text, std::span<const std::string> literals, std::uint64_t& lines) {
  return literals.size() == 1 ? findAnyOf(text, literals.first<1>(), lines) : findAnyOf(text, literals, lines);
}
