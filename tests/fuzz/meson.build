# Fuzzers for the parsers.
