"""What every game builds on: the contract, random streams, bit planes and the compiler."""
