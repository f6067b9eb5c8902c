"""Term candidates: finding, describing, scoring and deciding them."""
