// Where the delimiters of a table's row stand.

// Follows CSV's quotes from block to block, on the guess that every other one opens a cell.
class QuoteWalk {
 public:
  // `edges` are the bytes that end a cell. Returns the bytes that are in quotes.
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

  // Where the last block proves the guess wrong.
  Mask strayOpening = 0;
  Mask strayAfterClosing = 0;

 private:
  Mask carriedInside_ = 0;
  Mask carriedClosing_ = 0;
  Mask carriedEdge_ = 1;
};

// The delimiters of a line that are not in quotes, a block at a time.
template <bool kHasQuotes>
class DelimiterMasks {
 public:
  HWY_INLINE DelimiterMasks(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter) {}

  [[nodiscard]] bool isAtEnd() const { return rest_.empty(); }

  // None, at the end.
  HWY_INLINE Mask next() {
    Mask mask = lowBits(maskOf(rest_.data(), Equal{delimiter_}), rest_.size());
    if constexpr (kHasQuotes) {
      mask &= ~quotes_.step(lowBits(maskOf(rest_.data(), Equal{'"'}), rest_.size()), mask);
      strays_ |= quotes_.strayOpening | lowBits(quotes_.strayAfterClosing, rest_.size());
    }
    rest_.remove_prefix(std::min(rest_.size(), kBlock));
    return mask;
  }

  // It goes to the end of the line.
  HWY_INLINE bool hasPlainQuotes() {
    while (!isAtEnd()) next();
    return strays_ == 0 && !quotes_.isInside();
  }

 private:
  std::string_view rest_;
  char delimiter_;
  QuoteWalk quotes_;
  Mask strays_ = 0;
};

// `Delimiters::find` tells where the delimiter with a number, from 0, stands in the line, or else the line's end. The
// number must be below `count`, and must not fall until the next `start`.
#if HWY_TARGET == HWY_AVX3_DL

// These CPUs turn a mask into a list of places in one step, so all the delimiters that may be asked for are listed.
template <bool kHasQuotes>
class Delimiters {
 public:
  Delimiters(std::span<std::uint16_t> places, std::uint32_t count) : places_(places.data()), count_(count) {}

  static std::size_t roomFor(std::uint32_t count) { return count + 2 * kBlock; }

  HWY_INLINE void start(std::string_view line, char delimiter) {
    masks_ = {line, delimiter};
    found_ = 0;
    // Where a line ends cannot be predicted, and taking two blocks at a time halves the guesses.
    for (std::size_t at = 0; found_ < count_ && !masks_.isAtEnd(); at += 2 * kBlock) {
      list(masks_.next(), at);
      list(masks_.next(), at + kBlock);
    }
    places_[found_] = static_cast<std::uint16_t>(line.size());
  }

  [[nodiscard]] HWY_INLINE std::size_t find(std::uint32_t number) const { return places_[std::min(number, found_)]; }

  HWY_INLINE bool hasPlainQuotes() { return masks_.hasPlainQuotes(); }

 private:
  HWY_INLINE void list(Mask mask, std::size_t at) {
    constexpr hn::FixedTag<std::uint8_t, kBlock> kBytes;
    constexpr hn::FixedTag<std::uint16_t, kHalfBlock> kPlaces;
    const auto offsets =
        hn::Compress(hn::Iota(kBytes, 0), hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&mask)));
    const auto base = hn::Set(kPlaces, static_cast<std::uint16_t>(at));
    hn::StoreU(hn::Add(base, hn::PromoteTo(kPlaces, hn::LowerHalf(offsets))), kPlaces, places_ + found_);
    if (bitCount(mask) > kHalfBlock) [[unlikely]] {
      const auto upper = hn::UpperHalf(hn::Half<decltype(kBytes)>(), offsets);
      hn::StoreU(hn::Add(base, hn::PromoteTo(kPlaces, upper)), kPlaces, places_ + found_ + kHalfBlock);
    }
    found_ += bitCount(mask);
  }

  std::uint16_t* places_;
  std::uint32_t count_;
  DelimiterMasks<kHasQuotes> masks_{kEmpty, '\0'};
  std::uint32_t found_ = 0;
};

#else

// Moves along the line, counting a block's worth at a time.
template <bool kHasQuotes>
class Delimiters {
 public:
  Delimiters(std::span<std::uint16_t> /*places*/, std::uint32_t /*count*/) {}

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

  HWY_INLINE bool hasPlainQuotes() { return masks_.hasPlainQuotes(); }

 private:
  DelimiterMasks<kHasQuotes> masks_{kEmpty, '\0'};
  std::size_t size_ = 0;
  std::size_t at_ = 0;
  std::uint32_t before_ = 0;
  Mask mask_ = 0;
};

#endif
