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

template <typename Tag>
HWY_INLINE auto differenceFrom(Tag tag, const char* text, char byte) {
  return hn::Xor(bytesAt(tag, text), hn::Set(tag, static_cast<std::uint8_t>(byte)));
}

// The next two tests give a vector that is zero in each lane that passes. They are arithmetic, with no comparison until
// the end, because comparisons and their masks would limit the speed of a search.

// The whole of a literal is compared only where its first, middle and last bytes are in their places, in either case.
struct Probe {
  std::size_t last = 0;
  std::array<char, 3> bytes{};

  // This reads `last` bytes past the vector.
  template <typename Tag>
  HWY_INLINE auto likelyStarts(Tag tag, const char* text) const {
    const auto differences =
        hn::Or(hn::Or(differenceFrom(tag, text, bytes[0]), differenceFrom(tag, text + last / 2, bytes[1])),
               differenceFrom(tag, text + last, bytes[2]));
    return hn::And(differences, hn::Set(tag, 0xff & ~' '));
  }
};

// Passes the bytes at which `mayHideAscii` holds. A byte after a backslash is looked up by its low nibble.
template <typename Tag>
HWY_INLINE auto hidingPlaces(Tag tag, const char* text) {
  alignas(16) static constexpr std::array<std::uint8_t, 16> kAfterBackslash = {1,   0, 0, 0, 0, 'u', 0, '\'',
                                                                               'x', 0, 0, 0, 0, '=', 0, '/'};
  const auto next = bytesAt(tag, text + 1);
  const auto wanted =
      hn::TableLookupBytes(hn::LoadDup128(tag, kAfterBackslash.data()), hn::And(next, hn::Set(tag, 15)));
  const auto escapes = hn::Or(differenceFrom(tag, text, '\\'), hn::Xor(wanted, next));
  const auto zerosAndColours = hn::Min(bytesAt(tag, text), differenceFrom(tag, text, '\x1b'));
  const auto c2AndE2 = hn::And(differenceFrom(tag, text, '\xc2'), hn::Set(tag, 0xdf));
  const auto c4AndC5 = hn::And(differenceFrom(tag, text, '\xc4'), hn::Set(tag, 0xfe));
  return hn::Min(hn::Min(escapes, zerosAndColours), hn::Min(c2AndE2, c4AndC5));
}

// Passes every byte that `hidingPlaces` does, in half the steps, but also any other backslash or byte beyond ASCII.
template <typename Tag>
HWY_INLINE auto unusualBytes(Tag tag, const char* text) {
  const hn::RebindToSigned<Tag> signedTag;
  const auto positive = hn::Max(hn::BitCast(signedTag, bytesAt(tag, text)), hn::Zero(signedTag));
  return hn::Min(hn::BitCast(tag, positive),
                 hn::Min(differenceFrom(tag, text, '\\'), differenceFrom(tag, text, '\x1b')));
}

// Searches for `kCount` literals, or for fewer if some are repeated. The count is fixed so that their bytes stay in
// registers.
template <std::size_t kCount>
class Literals {
 public:
  HWY_INLINE explicit Literals(std::span<const std::string> literals) : literals_(literals) {
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::string& literal = literals[std::min(i, literals.size() - 1)];
      const std::size_t last = literal.size() - 1;
      probes_[i] = {last, {literal[0], literal[last / 2], literal[last]}};
      literal.copy(starts_[i].data(), kHalfBlock);
    }
  }

  // Returns the offset in the block of its first find, or kBlock. `rest` starts with the block.
  [[nodiscard]] HWY_INLINE std::size_t findInBlock(std::string_view rest) const {
    Mask likely = placesInBlock(rest, [](const char* text) HWY_ATTR { return unusualBytes(kTag, text); });
    // A single place is as quickly checked by itself.
    if ((likely & (likely - 1)) != 0)
      likely = placesInBlock(rest, [](const char* text) HWY_ATTR { return hidingPlaces(kTag, text); });
    for (; likely != 0; likely &= likely - 1) {
      if (isAt(rest.substr(firstBit(likely)))) return firstBit(likely);
    }
    return kBlock;
  }

  // Returns the size of the whole blocks at the text's start that surely have no find, and counts their lines. Most
  // logs are plain ASCII, where the cheaper test is enough. Where it stops, the exact test takes the next stretch.
  std::size_t passQuietBlocks(std::string_view text, std::uint64_t& lines) const {
    constexpr std::size_t kStretch = 4 * kKiB;
    for (std::size_t at = 0;;) {
      const std::size_t passed = passBlocks</*kIsExact=*/true>(text.substr(at), kStretch, lines);
      at += passed;
      if (passed < kStretch) return at;
      at += passBlocks</*kIsExact=*/false>(text.substr(at), SIZE_MAX, lines);
    }
  }

 private:
  // Returns the places at which a literal may start, or which `otherPlaces` passes.
  template <typename Test>
  [[nodiscard]] HWY_INLINE Mask placesInBlock(std::string_view rest, Test otherPlaces) const {
    Mask places = 0;
    for (std::size_t at = 0; at < kBlock; at += hn::Lanes(kTag)) {
      auto finds = otherPlaces(rest.data() + at);
      for (const Probe& probe : probes_) {
        if (probe.last < rest.size()) finds = hn::Min(finds, probe.likelyStarts(kTag, rest.data() + at));
      }
      places |= bitsOf(kTag, hn::Eq(finds, hn::Zero(kTag))) << at;
    }
    return lowBits(places, rest.size());
  }

  // This loop is apart from the rest, and calls nothing, so that the probes' vectors stay in registers.
  template <bool kIsExact>
  HWY_NOINLINE std::size_t passBlocks(std::string_view text, std::size_t most, std::uint64_t& lines) const {
    const std::array<Probe, kCount> probes = probes_;
    std::size_t reach = kBlock;
    for (const Probe& probe : probes) reach = std::max(reach, probe.last + 1);
    std::size_t at = 0;
    std::uint64_t passed = 0;
    for (const std::size_t end = text.size() < reach ? 0 : std::min(most, text.size() - reach + 1); at < end;
         at += kBlock) {
      const char* const block = text.data() + at;
      auto finds = hn::Set(kTag, 1);
      for (std::size_t lane = 0; lane < kBlock; lane += hn::Lanes(kTag)) {
        auto some = kIsExact ? hidingPlaces(kTag, block + lane) : unusualBytes(kTag, block + lane);
        for (const Probe& probe : probes) some = hn::Min(some, probe.likelyStarts(kTag, block + lane));
        finds = lane == 0 ? some : hn::Min(finds, some);
      }
      if (!hn::AllFalse(kTag, hn::Eq(finds, hn::Zero(kTag)))) break;
      __builtin_prefetch(block + kPrefetchDistance);
      passed += bitCount(maskOf(block, Equal{'\n'}));
    }
    lines += passed;
    return at;
  }

  [[nodiscard]] HWY_INLINE bool isAt(std::string_view rest) const {
    for (const std::string& literal : literals_) {
      const bool isExact =
          literal.size() <= std::min(rest.size(), kHalfBlock) &&
          lowBits(differences(rest.data(), starts_[&literal - literals_.data()].data()), literal.size()) == 0;
      if (isExact || equalIgnoringCase(rest.substr(0, literal.size()), literal)) return true;
    }
    return mayHideAscii(rest);
  }

  static constexpr hn::CappedTag<std::uint8_t, kBlock> kTag{};

  std::span<const std::string> literals_;
  std::array<Probe, kCount> probes_;
  std::array<std::array<char, kHalfBlock>, kCount> starts_{};
};

template <typename Use>
HWY_INLINE auto withLiterals(std::span<const std::string> literals, Use use) {
  if (literals.size() == 1) return use(Literals<1>(literals));
  return literals.size() <= 3 ? use(Literals<3>(literals)) : use(Literals<kMostLiterals>(literals));
}

std::size_t findLiterals(std::string_view text, std::span<const std::string> literals, std::uint64_t& lines) {
  return withLiterals(literals, [&](const auto search) HWY_ATTR {
    for (std::size_t at = 0; at < text.size(); at += kBlock) {
      at += search.passQuietBlocks(text.substr(at), lines);
      const std::string_view rest = text.substr(at);
      const std::size_t found = rest.empty() ? kBlock : search.findInBlock(rest);
      lines += rest.empty() ? 0 : bitCount(lowBits(maskOf(rest.data(), Equal{'\n'}), std::min(found, rest.size())));
      if (found < kBlock) return at + found;
    }
    return kNotFound;
  });
}

void keepLiterals(const Texts& texts, std::span<const std::string> literals, Selection& rows,
                  PerRow<std::uint32_t>& offsets) {
  withLiterals(literals, [&](const auto search) HWY_ATTR {
    Row* kept = rows.data();
    for (const Row row : Rows(rows)) {
      const std::string_view text = texts[row];
      std::size_t at = 0;
      std::size_t found = kBlock;
      while (at < text.size() && (found = search.findInBlock(text.substr(at))) == kBlock) at += kBlock;
      offsets[row] = static_cast<std::uint32_t>(at + found);
      *kept = row;
      kept += found < kBlock ? 1 : 0;
    }
    rows.truncate(static_cast<std::size_t>(kept - rows.data()));
  });
}
