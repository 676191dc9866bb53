"""The streaming resolver with a small trained scorer in place of the fixed similarity."""
