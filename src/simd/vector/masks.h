// Turns blocks of bytes into masks, which have one bit for each byte.

namespace hn = hwy::HWY_NAMESPACE;

using Mask = std::uint64_t;
constexpr std::size_t kBlock = 64;
constexpr std::size_t kHalfBlock = 32;
constexpr std::size_t kPrefetchDistance = 2 * kKiB;

struct Equal {
  char byte;
  template <typename Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> bytes) const {
    return hn::Eq(bytes, hn::Set(tag, static_cast<std::uint8_t>(byte)));
  }
};

struct InRange {
  char first;
  char last;
  template <typename Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> bytes) const {
    const auto above = hn::Sub(bytes, hn::Set(tag, static_cast<std::uint8_t>(first)));
    return hn::Eq(hn::Min(above, hn::Set(tag, static_cast<std::uint8_t>(last - first))), above);
  }
};

// Matches the bytes outside a set. It looks up both nibbles of a byte, which is in the set if the two results share a
// bit.
struct OutsideOf {
  const ByteSet& set;
  template <typename Tag>
  HWY_INLINE auto operator()(Tag tag, hn::Vec<Tag> bytes) const {
    alignas(16) static constexpr std::array<std::uint8_t, 16> kBitOfNibble = {1, 2, 4, 8, 16, 32, 64, 128};
    const auto byLow = hn::TableLookupBytes(hn::LoadDup128(tag, set.table()), hn::And(bytes, hn::Set(tag, 15)));
    const auto byHigh = hn::TableLookupBytes(hn::LoadDup128(tag, kBitOfNibble.data()), hn::ShiftRight<4>(bytes));
    const auto nonAscii = hn::And(bytes, hn::Set(tag, set.hasNonAscii() ? 0x80 : 0));
    return hn::Eq(hn::Or(hn::And(byLow, byHigh), nonAscii), hn::Zero(tag));
  }
};

template <typename Tag>
HWY_INLINE auto bytesAt(Tag tag, const char* text) {
  return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text));
}

template <typename Tag>
HWY_INLINE Mask bitsOf(Tag tag, hn::Mask<Tag> lanes) {
  Mask bits = 0;
  hn::StoreMaskBits(tag, lanes, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Returns a mask of the `kWidth` bytes at `text`, with a bit set for each byte that passes the test.
template <std::size_t kWidth = kBlock, typename Test>
HWY_INLINE Mask maskOf(const char* text, Test test) {
  constexpr hn::CappedTag<std::uint8_t, kWidth> kTag;
  Mask mask = 0;
  for (std::size_t at = 0; at < kWidth; at += hn::Lanes(kTag)) {
    mask |= bitsOf(kTag, test(kTag, bytesAt(kTag, text + at))) << at;
  }
  return mask;
}

// Returns a mask of the first kHalfBlock bytes, with a bit set wherever the two texts differ.
HWY_INLINE Mask differences(const char* text, const char* other) {
  constexpr hn::CappedTag<std::uint8_t, kHalfBlock> kTag;
  Mask same = 0;
  for (std::size_t at = 0; at < kHalfBlock; at += hn::Lanes(kTag)) {
    same |= bitsOf(kTag, hn::Eq(bytesAt(kTag, text + at), bytesAt(kTag, other + at))) << at;
  }
  return ~same;
}

// firstBit returns the index of the lowest set bit, or 64. lowBits keeps the lowest `count` bits. nthBit returns the
// index of the set bit that has `rank` set bits below it. prefixXor sets each bit to the XOR of all bits up to it.
#if defined(__x86_64__)
HWY_INLINE std::uint32_t firstBit(Mask mask) { return static_cast<std::uint32_t>(_tzcnt_u64(mask)); }
HWY_INLINE Mask lowBits(Mask mask, std::size_t count) { return _bzhi_u64(mask, count < kBlock ? count : kBlock); }
HWY_INLINE std::uint32_t nthBit(Mask mask, std::uint32_t rank) {
  return kHasSlowDeposit ? selectBit(mask, rank) : firstBit(_pdep_u64(Mask{1} << rank, mask));
}
HWY_INLINE Mask prefixXor(Mask mask) {
  const __m128i product =
      _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<std::int64_t>(mask)), _mm_set1_epi8(-1), 0);
  return static_cast<Mask>(_mm_cvtsi128_si64(product));
}
#else
HWY_INLINE std::uint32_t firstBit(Mask mask) { return static_cast<std::uint32_t>(std::countr_zero(mask)); }
HWY_INLINE Mask lowBits(Mask mask, std::size_t count) { return count < kBlock ? mask & ~(~Mask{0} << count) : mask; }
HWY_INLINE std::uint32_t nthBit(Mask mask, std::uint32_t rank) { return selectBit(mask, rank); }
HWY_INLINE Mask prefixXor(Mask mask) {
  for (std::size_t reach = 1; reach < kBlock; reach *= 2) mask ^= mask << reach;
  return mask;
}
#endif

HWY_INLINE std::uint32_t bitCount(Mask mask) { return static_cast<std::uint32_t>(__builtin_popcountll(mask)); }
