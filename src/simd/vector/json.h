// The kernel for the text of JSON strings.

// Copies one block. Unlike with memcpy, the ranges may overlap, as when a line's padding is the start of its copy.
HWY_INLINE void copyBlock(const char* from, char* to) {
  constexpr hn::CappedTag<std::uint8_t, kBlock> kTag;
  for (std::size_t at = 0; at < kBlock; at += hn::Lanes(kTag))
    hn::StoreU(bytesAt(kTag, from + at), kTag, reinterpret_cast<std::uint8_t*>(to + at));
}

std::size_t copyJsonText(std::string_view text, char*& to) {
  char* next = to;
  Mask carried = 0;  // 1 if the block starts with an escaped quote.
  std::size_t at = 0;
  for (; at < text.size(); at += kBlock) {
    const char* const block = text.data() + at;
    const std::size_t left = text.size() - at;
    const Mask backslashes = maskOf(block, Equal{'\\'});
    const Mask escapes = backslashes & lowBits(maskOf(block + 1, Equal{'"'}), left - 1);
    const Mask stops = (backslashes ^ escapes) | (maskOf(block, Equal{'"'}) & ~(escapes << 1 | carried)) |
                       maskOf(block, InRange{0, ' ' - 1});
    const std::size_t end = std::min<std::size_t>(firstBit(stops), left);
    std::size_t from = 0;
    for (Mask rest = lowBits(escapes, end); rest != 0; rest &= rest - 1) {
      copyBlock(block + from, next);
      next += firstBit(rest) - from;
      from = firstBit(rest) + 1;
    }
    copyBlock(block + from, next);
    next += end - from;
    if (end < kBlock) {
      at += end;
      break;
    }
    carried = escapes >> (kBlock - 1);
  }
  to = next;
  return at;
}
