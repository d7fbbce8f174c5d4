"""Rules as the fixed-size records that kernels read. No rule changes a compiled type."""
