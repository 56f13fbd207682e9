"""A slow, plain implementation of the manual, which shares nothing with the binary."""
