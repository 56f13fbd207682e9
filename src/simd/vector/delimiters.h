// Finds the delimiters in a table's row.

// Follows CSV's quotes from block to block, assuming that opening and closing quotes alternate.
class QuoteWalk {
 public:
  // Advances by one block, and returns the mask of its bytes inside quotes. `edges` marks the bytes that end a cell.
  HWY_INLINE Mask step(Mask quotes, Mask edges) {
    const Mask inside = prefixXor(quotes) ^ carriedInside_;
    carriedInside_ = -(inside >> (kBlock - 1));
    edges |= quotes;
    const Mask closing = quotes & ~inside;
    const Mask afterClosing = closing << 1 | std::exchange(carriedClosing_, closing >> (kBlock - 1));
    const Mask afterEdges = edges << 1 | std::exchange(carriedEdge_, edges >> (kBlock - 1));
    strayOpening = quotes & inside & ~afterEdges;
    strayAfterClosing = afterClosing & ~edges;
    return inside;
  }

  [[nodiscard]] bool isInside() const { return carriedInside_ != 0; }

  // The bytes of the last block at which the assumption proved wrong.
  Mask strayOpening = 0;
  Mask strayAfterClosing = 0;

 private:
  Mask carriedInside_ = 0;
  Mask carriedClosing_ = 0;
  Mask carriedEdge_ = 1;
};

// Gives the masks of a line's delimiters outside quotes, one block at a time.
template <bool kHasQuotes>
class DelimiterMasks {
 public:
  HWY_INLINE DelimiterMasks(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter) {}

  [[nodiscard]] bool isAtEnd() const { return rest_.empty(); }

  // Returns the mask of the next block, or 0 at the end of the line.
  HWY_INLINE Mask next() {
    Mask mask = lowBits(maskOf(rest_.data(), Equal{delimiter_}), rest_.size());
    if constexpr (kHasQuotes) {
      mask &= ~quotes_.step(lowBits(maskOf(rest_.data(), Equal{'"'}), rest_.size()), mask);
      strays_ |= quotes_.strayOpening | lowBits(quotes_.strayAfterClosing, rest_.size());
    }
    rest_.remove_prefix(std::min(rest_.size(), kBlock));
    return mask;
  }

  // Consumes the rest of the line, and returns true if all its quotes were regular.
  HWY_INLINE bool hasPlainQuotes() {
    while (kHasQuotes && !isAtEnd()) next();
    return strays_ == 0 && !quotes_.isInside();
  }

 private:
  std::string_view rest_;
  char delimiter_;
  QuoteWalk quotes_;
  Mask strays_ = 0;
};

// `Delimiters::find(n)` returns the offset of delimiter n, counted from 0, or the line's size if there are too few. n
// must be below `count`, and must not decrease until the next call of `start`. `has(n)` says whether it exists.
#if HWY_TARGET == HWY_AVX3_DL

// These CPUs turn a mask into a list of offsets in one step, so all delimiters that may be asked for are listed first.
template <bool kHasQuotes>
class Delimiters {
 public:
  Delimiters(std::span<std::uint16_t> offsets, std::uint32_t count) : offsets_(offsets.data()), count_(count) {}

  static std::size_t roomFor(std::uint32_t count) { return count + 2 * kBlock; }

  HWY_INLINE void start(std::string_view line, char delimiter) {
    masks_ = {line, delimiter};
    found_ = 0;
    // The CPU cannot predict where a line ends, and taking two blocks at a time halves the number of branches.
    for (std::size_t at = 0; found_ < count_ && !masks_.isAtEnd(); at += 2 * kBlock) {
      list(masks_.next(), at);
      list(masks_.next(), at + kBlock);
    }
    offsets_[found_] = static_cast<std::uint16_t>(line.size());
  }

  [[nodiscard]] HWY_INLINE std::size_t find(std::uint32_t number) const { return offsets_[std::min(number, found_)]; }
  [[nodiscard]] HWY_INLINE bool has(std::uint32_t number) const { return number < found_; }

  HWY_INLINE bool hasPlainQuotes() { return masks_.hasPlainQuotes(); }

 private:
  HWY_INLINE void list(Mask mask, std::size_t at) {
    constexpr hn::FixedTag<std::uint8_t, kBlock> kBytes;
    constexpr hn::FixedTag<std::uint16_t, kHalfBlock> kOffsets;
    const auto inBlock =
        hn::Compress(hn::Iota(kBytes, 0), hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&mask)));
    const auto base = hn::Set(kOffsets, static_cast<std::uint16_t>(at));
    hn::StoreU(hn::Add(base, hn::PromoteTo(kOffsets, hn::LowerHalf(inBlock))), kOffsets, offsets_ + found_);
    if (bitCount(mask) > kHalfBlock) [[unlikely]] {
      const auto upper = hn::UpperHalf(hn::Half<decltype(kBytes)>(), inBlock);
      hn::StoreU(hn::Add(base, hn::PromoteTo(kOffsets, upper)), kOffsets, offsets_ + found_ + kHalfBlock);
    }
    found_ += bitCount(mask);
  }

  std::uint16_t* offsets_;
  std::uint32_t count_;
  DelimiterMasks<kHasQuotes> masks_{kEmpty, '\0'};
  std::uint32_t found_ = 0;
};

#else

// Other CPUs move along the line on demand, and count the delimiters of a whole block at a time.
template <bool kHasQuotes>
class Delimiters {
 public:
  Delimiters(std::span<std::uint16_t> /*offsets*/, std::uint32_t /*count*/) {}

  static std::size_t roomFor(std::uint32_t /*count*/) { return 0; }

  HWY_INLINE void start(std::string_view line, char delimiter) {
    masks_ = {line, delimiter};
    size_ = line.size();
    at_ = before_ = 0;
    mask_ = masks_.next();
  }

  HWY_INLINE std::size_t find(std::uint32_t number) {
    while (number - before_ >= bitCount(mask_)) {
      if (masks_.isAtEnd()) return size_;
      before_ += bitCount(mask_);
      at_ += kBlock;
      mask_ = masks_.next();
    }
    return at_ + nthBit(mask_, number - before_);
  }

  HWY_INLINE bool has(std::uint32_t number) { return find(number) < size_; }

  HWY_INLINE bool hasPlainQuotes() { return masks_.hasPlainQuotes(); }

 private:
  DelimiterMasks<kHasQuotes> masks_{kEmpty, '\0'};
  std::size_t size_ = 0;
  std::size_t at_ = 0;
  std::uint32_t before_ = 0;
  Mask mask_ = 0;
};

#endif

// Like Delimiters, for lines without quotes that lie next to each other. It counts the delimiters of all their blocks
// first. Finding one then needs no branch on how long the cells before it are, which the CPU could not predict.
class DelimiterIndex {
  static constexpr hn::CappedTag<std::int32_t, 8> kCounts{};
  static constexpr std::size_t kMostBlocks = kMaxColumns / kBlock;

 public:
  struct Blocks {
    std::array<Mask, kMostBlocks> masks;
    // The number of delimiters before each block.
    std::array<std::int32_t, kMostBlocks + hn::MaxLanes(kCounts)> before;
  };

  // Takes as many rows from the front as one index can hold. All bytes between them are padding, and so can be read.
  static Rows takeNeighbours(Rows& rows, const Texts& lines) {
    const auto addressOf = [](const char* byte) { return reinterpret_cast<std::uintptr_t>(byte); };
    const std::uintptr_t begin = addressOf(lines[rows[0]].data());
    std::uintptr_t end = addressOf(endOf(lines[rows[0]]));
    std::size_t count = 1;
    for (; count < rows.size(); ++count) {
      const std::string_view line = lines[rows[count]];
      if (addressOf(line.data()) - end > kPadding || addressOf(endOf(line)) - begin >= kMaxColumns) break;
      end = addressOf(endOf(line));
    }
    return std::exchange(rows, rows.subspan(count)).first(count);
  }

  HWY_INLINE DelimiterIndex(std::string_view lines, char delimiter, Blocks& blocks)
      : text_(lines.data()), blocks_(blocks) {
    const std::size_t count = lines.size() / kBlock + 1;
    std::int32_t total = 0;
    for (std::size_t block = 0; block < count; ++block) {
      blocks.before[block] = total;
      total +=
          static_cast<std::int32_t>(bitCount(blocks.masks[block] = maskOf(text_ + block * kBlock, Equal{delimiter})));
    }
    hn::StoreU(hn::Set(kCounts, total), kCounts, &blocks.before[count]);
  }

  HWY_INLINE void start(std::string_view line, char /*delimiter*/) {
    begin_ = between(text_, line.data()).size();
    size_ = line.size();
    first_ = countBefore(begin_);
    count_ = countBefore(begin_ + size_) - first_;
  }

  [[nodiscard]] HWY_INLINE bool has(std::uint32_t number) const { return number < count_; }

  [[nodiscard]] HWY_INLINE std::size_t find(std::uint32_t number) const {
    if (!has(number)) return size_;
    const auto rank = static_cast<std::int32_t>(first_ + number);
    std::size_t block = begin_ / kBlock;
    std::size_t passed = 0;
    do {
      passed =
          hn::CountTrue(kCounts, hn::Lt(hn::LoadU(kCounts, &blocks_.before[block + 1]), hn::Set(kCounts, rank + 1)));
      block += passed;
    } while (passed == hn::Lanes(kCounts));
    return block * kBlock + nthBit(blocks_.masks[block], static_cast<std::uint32_t>(rank - blocks_.before[block])) -
           begin_;
  }

  static bool hasPlainQuotes() { return true; }

 private:
  [[nodiscard]] HWY_INLINE std::uint32_t countBefore(std::size_t at) const {
    return static_cast<std::uint32_t>(blocks_.before[at / kBlock]) +
           bitCount(lowBits(blocks_.masks[at / kBlock], at % kBlock));
  }

  const char* text_;
  const Blocks& blocks_;
  std::size_t begin_ = 0;
  std::size_t size_ = 0;
  std::uint32_t first_ = 0;
  std::uint32_t count_ = 0;
};
