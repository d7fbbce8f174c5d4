"""The evaluator, and what studies ask of it: grids, targets' verdicts, and shared searches."""
