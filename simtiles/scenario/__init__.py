"""From TOML to a validated Scenario. A scenario is data, and never runs code."""
